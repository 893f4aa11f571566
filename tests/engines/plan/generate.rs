//! Makes a random project, and the raw data of each night.
//!
//! While the project stays as it is, each incremental run equals a full refresh. Every filter, join
//! and formula that a change can touch decides something for a row of the first two nights.

use fastrand::Rng;

use super::project::{Column, Feed, INTEGER, Kind, MONEY, Model, Project, TEXT};

pub const POLICIES: [&str; 4] = ["ignore", "fail", "append_new_columns", "sync_all_columns"];

/// The columns that keys, joins and filters use. No change touches them.
pub const FIXED_COLUMNS: [&str; 4] = ["id", "day", "customer_id", "region_id"];

pub fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

pub fn project(random: &mut Rng) -> Project {
    let mut models = chain(random, Feed::Orders, "orders");
    models.extend(chain(random, Feed::Events, "events"));

    let mut customers = model(random, "stg_customers", Feed::Customers);
    customers.kind = pick(random, &[Kind::View, Kind::Ephemeral]);
    customers.columns = vec![
        Column::computed("id", Some("id"), "$", INTEGER),
        Column::computed("day", Some("day"), "$", "timestamp"),
        Column::computed("tier", Some("tier"), "$", TEXT),
        Column::computed("city", Some("city"), "$", TEXT),
        Column::computed("credit", Some("net"), "{{ gross('$') }}", MONEY),
    ];
    let mut history = below(random, &customers, "customer_history");
    history.kind = Kind::Snapshot;
    history.strategy = pick(random, &["timestamp", "check"]);
    history.test = None;
    models.extend([customers, history]);

    Project {
        models,
        vat: "1.1",
        macro_has_comment: false,
        large: 4,
        least: 1,
        regions: vec![
            vec!["region_id", "region", "rate"],
            vec!["0", "north", "5"],
            vec!["1", "south", "7"],
            vec!["2", "east", "9"],
        ],
    }
}

/// A staging model, perhaps a join, an incremental model, and what reads that.
fn chain(random: &mut Rng, feed: Feed, name: &str) -> Vec<Model> {
    let passing = [Kind::View, Kind::View, Kind::Ephemeral, Kind::Table];

    let mut staged = model(random, &format!("stg_{name}"), feed);
    staged.kind = pick(random, &passing);
    staged.columns = vec![
        Column::computed("id", Some("id"), "$", INTEGER),
        Column::computed("day", Some("day"), "$", "date"),
        Column::computed("customer_id", Some("customer_id"), "$", INTEGER),
        Column::computed("region_id", Some("region_id"), "$", INTEGER),
        Column::computed("gross", Some("net"), "{{ gross('$') }}", MONEY),
        Column::computed("qty", Some("qty"), "cast($ as integer)", INTEGER),
        Column::computed("status", Some("status"), "$", TEXT),
        Column::computed("note", Some("note"), "trim($)", TEXT),
        Column::computed(
            "bulk",
            Some("qty"),
            "case when $ > {{ var('large') }} then 1 else 0 end",
            INTEGER,
        ),
    ];
    if random.bool() {
        staged.filters.push("qty >= {{ var('least') }}".into());
    }
    let mut models = vec![staged];

    if random.bool() {
        let mut joined = below(random, &models[0], &format!("int_{name}"));
        joined.kind = pick(random, &passing);
        joined.selects_star = false;
        joined.join = Some(pick(random, &["left", "inner"]));
        joined
            .columns
            .push(Column::computed("region", None, "r.region", TEXT));
        joined
            .columns
            .push(Column::computed("rate", None, "r.rate", INTEGER));
        models.push(joined);
    }

    let mut facts = below(random, models.last().unwrap(), name);
    make_incremental(random, &mut facts);
    models.push(facts);

    if random.u8(..3) == 0 {
        let mut between = below(random, models.last().unwrap(), &format!("valid_{name}"));
        between.kind = pick(random, &passing);
        between.filters.push("id % 7 <> 0".into());
        models.push(between);
    }

    let parent = models.last().unwrap().clone();
    if random.bool() {
        let mut mart = below(random, &parent, &format!("mart_{name}"));
        make_incremental(random, &mut mart);
        models.push(mart);
    }

    let mut daily = daily_totals(random, &parent, &format!("daily_{name}"));
    daily.kind = pick(random, &[Kind::View, Kind::Table]);
    if feed == Feed::Events && random.bool() {
        make_incremental(random, &mut daily);
    }
    models.push(daily);
    models
}

fn model(random: &mut Rng, name: &str, feed: Feed) -> Model {
    Model {
        name: name.into(),
        first_name: name.into(),
        feed,
        table_alias: "t",
        imports_in_cte: random.u8(..4) == 0,
        ends_in_cte: random.u8(..4) == 0,
        test: pick(random, &[None, None, None, Some("error")]),
        ..Model::default()
    }
}

/// A view of all or some of the parent's columns.
pub fn below(random: &mut Rng, parent: &Model, name: &str) -> Model {
    let mut child = model(random, name, parent.feed);
    child.parent = Some(parent.name.clone());
    child.selects_star = random.u8(..4) == 0;
    for column in &parent.columns {
        if child.selects_star || FIXED_COLUMNS.contains(&column.name.as_str()) || random.u8(..3) > 0
        {
            child.columns.push(Column::passed_on(&column.name));
        }
    }
    child
}

fn daily_totals(random: &mut Rng, parent: &Model, name: &str) -> Model {
    let mut daily = model(random, name, parent.feed);
    daily.parent = Some(parent.name.clone());
    daily.groups_by_day = true;
    daily.columns = vec![
        Column::passed_on("day"),
        Column::computed("lines", None, "count(*)", "bigint"),
    ];
    if parent.column("gross").is_some() {
        let sum = format!("cast(sum($) as {MONEY})");
        daily
            .columns
            .push(Column::computed("revenue", Some("gross"), &sum, MONEY));
    }
    daily
}

pub fn make_incremental(random: &mut Rng, model: &mut Model) {
    model.kind = Kind::Incremental;
    model.strategy = pick(random, &["delete+insert", "merge"]);
    model.on_schema_change = pick(random, &POLICIES);
    model.key = vec![if model.groups_by_day { "day" } else { "id" }];
    model.lookback = random.u32(2..4);
    if model.feed == Feed::Events && random.u8(..3) == 0 {
        model.key.clear();
        model.lookback = 0;
    }

    if random.u8(..4) == 0 {
        model.indexes.push("day");
    }
    if random.u8(..4) == 0 {
        model.has_contract = true;
        model.on_schema_change = pick(random, &["fail", "append_new_columns"]);
    }
}

/// The statements that bring the raw tables to night 0, 1 or 2. Each night has five days.
pub fn raw_data(night: u32) -> String {
    let day = |number: u32| format!("date '2024-01-{number:02}'");
    let first_day = night * 5 + 1;

    let mut sql = String::new();
    if night == 0 {
        let columns = "id integer, day date, customer_id integer, region_id integer, \
                       net integer, qty integer, status text, note text";
        sql += &format!(
            "create schema raw;
             create table raw.raw_orders ({columns});
             create table raw.raw_events ({columns});
             create table raw.raw_customers (id integer, day timestamp, tier text, city text, net integer);\n"
        );
        for id in 1..=30 {
            let values = format!("{id}, {}, 'tier', 'city {id}', {id}0", day(1));
            sql += &format!("insert into raw.raw_customers values ({values});\n");
        }
    }

    let row = |id: u32, on: u32| {
        let cells = format!("{}, {}, {}, {}", id % 6, id % 4, 10 + id * 3, id % 9);
        format!("({id}, {}, {cells}, 'open', ' note {id}')", day(on))
    };
    let mut rows: Vec<String> = (0..60)
        .map(|at| row(night * 100 + at + 1, first_day + at / 12))
        .collect();
    sql += &format!("insert into raw.raw_events values {};\n", rows.join(", "));
    if night == 0 {
        return sql + &format!("insert into raw.raw_orders values {};\n", rows.join(", "));
    }

    // Some orders come two days late, and some old ones are paid.
    rows.extend((70..82).map(|at| row(night * 100 + at, first_day - 2)));
    let today = day(first_day);
    sql + &format!(
        "update raw.raw_orders set status = 'paid', day = {today} where id % 5 = {night};
         insert into raw.raw_orders values {};
         update raw.raw_customers set tier = 'tier {night}', day = {today} where id % 3 = {night};\n",
        rows.join(", ")
    )
}
