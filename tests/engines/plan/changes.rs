//! The changes that a pull request makes. Each leaves a project that builds from nothing, and in
//! which a second run on the same data changes nothing.

use fastrand::Rng;

use super::generate::{self, FIXED_COLUMNS, POLICIES, pick};
use super::project::{Column, Feed, INTEGER, Kind, MONEY, Model, Project, TEXT};

/// Edits the project at one of its models. It gives `None`, and edits nothing, if it does not fit.
type Change = fn(&mut Site) -> Option<()>;

macro_rules! named {
    ($($change:ident),* $(,)?) => { &[$((stringify!($change), $change)),*] };
}

const CHANGES: &[(&str, Change)] = named![
    change_layout,
    add_comment,
    comment_macro,
    import_in_cte,
    end_in_cte,
    rename_table_alias,
    spell_out_star,
    reorder_columns,
    add_tags,
    lengthen_lookback,
    switch_strategy,
    switch_policy,
    add_model,
    weaken_test,
    remove_test,
    add_seed_column,
    change_macro,
    change_column_var,
    change_filter_var,
    change_seed_cell,
    add_seed_row,
    add_filter,
    remove_filter,
    switch_join,
    add_join,
    change_formula,
    add_column,
    remove_column,
    rename_column,
    rename_column_throughout,
    retype_column,
    rename_model,
    alias_model,
    remove_model,
    extend_key,
    replace_key,
    remove_key,
    shorten_lookback,
    switch_passing_kind,
    start_storing,
    stop_storing,
    add_index,
    add_constraint,
];

struct Site<'a> {
    project: &'a mut Project,
    index: usize,
    random: &'a mut Rng,
}

/// Makes one random change, and says what it was.
pub fn make_one(project: &mut Project, random: &mut Rng) -> String {
    loop {
        let (name, change) = pick(random, CHANGES);
        let mut places: Vec<usize> = (0..project.models.len()).collect();
        random.shuffle(&mut places);

        for index in places {
            let model = project.models[index].name.clone();
            if change(&mut Site {
                project,
                index,
                random,
            })
            .is_some()
            {
                project.settle();
                return format!("{name} at {model}");
            }
        }
    }
}

impl Site<'_> {
    fn model(&mut self) -> &mut Model {
        &mut self.project.models[self.index]
    }

    fn model_if(&mut self, fits: impl Fn(&Model) -> bool) -> Option<&mut Model> {
        Some(self.model()).filter(|it| fits(it))
    }

    /// The position of a column that a change may touch.
    fn free_column(&mut self) -> Option<usize> {
        let model = self.model_if(|it| !it.selects_star)?;
        let mut free: Vec<usize> = (0..model.columns.len()).collect();
        free.retain(|&at| !FIXED_COLUMNS.contains(&model.columns[at].name.as_str()));
        self.random.choice(free)
    }

    fn type_of(&self, position: usize) -> &'static str {
        let model = &self.project.models[self.index];
        self.project.type_of(model, &model.columns[position])
    }
}

fn flip(switch: &mut bool) -> Option<()> {
    *switch = !*switch;
    Some(())
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) -> Option<()> {
    if list.contains(&item) {
        return None;
    }
    list.push(item);
    Some(())
}

fn is_keyed(model: &Model) -> bool {
    model.kind == Kind::Incremental && !model.key.is_empty()
}

/// Whether it stores rows that change or come late, so that its key and lookback matter.
fn is_keyed_orders(model: &Model) -> bool {
    is_keyed(model) && model.feed == Feed::Orders
}

fn change_layout(site: &mut Site) -> Option<()> {
    flip(&mut site.model().is_one_line)
}

fn add_comment(site: &mut Site) -> Option<()> {
    flip(&mut site.model().has_comment)
}

fn comment_macro(site: &mut Site) -> Option<()> {
    flip(&mut site.project.macro_has_comment)
}

fn import_in_cte(site: &mut Site) -> Option<()> {
    flip(&mut site.model().imports_in_cte)
}

fn end_in_cte(site: &mut Site) -> Option<()> {
    flip(&mut site.model().ends_in_cte)
}

fn rename_table_alias(site: &mut Site) -> Option<()> {
    site.model().table_alias = "src";
    Some(())
}

fn spell_out_star(site: &mut Site) -> Option<()> {
    flip(&mut site.model_if(|it| it.selects_star)?.selects_star)
}

fn reorder_columns(site: &mut Site) -> Option<()> {
    site.model_if(|it| !it.selects_star)?.columns.rotate_left(1);
    Some(())
}

fn add_tags(site: &mut Site) -> Option<()> {
    add_once(&mut site.model().settings, "tags=['nightly']")
}

fn lengthen_lookback(site: &mut Site) -> Option<()> {
    site.model_if(|it| is_keyed(it) && it.lookback > 0)?
        .lookback += 3;
    Some(())
}

fn switch_strategy(site: &mut Site) -> Option<()> {
    let model = site.model_if(|it| is_keyed(it) && it.key != ["customer_id"])?;
    model.strategy = if model.strategy == "merge" {
        "delete+insert"
    } else {
        "merge"
    };
    Some(())
}

fn switch_policy(site: &mut Site) -> Option<()> {
    let policy = pick(site.random, &POLICIES);
    let model = site.model_if(|it| it.kind == Kind::Incremental && !it.has_contract)?;
    model.on_schema_change = policy;
    Some(())
}

fn add_model(site: &mut Site) -> Option<()> {
    let parent = site
        .model_if(|it| it.feed != Feed::Customers && !it.groups_by_day)?
        .clone();
    let name = format!("extract_{}", site.random.u16(..));
    let mut model = generate::below(site.random, &parent, &name);
    if site.random.bool() {
        generate::make_incremental(site.random, &mut model);
    }
    site.project.models.push(model);
    Some(())
}

fn weaken_test(site: &mut Site) -> Option<()> {
    site.model_if(|it| it.test == Some("error"))?.test = Some("warn");
    Some(())
}

fn remove_test(site: &mut Site) -> Option<()> {
    site.model().test.take()?;
    Some(())
}

fn add_seed_column(site: &mut Site) -> Option<()> {
    let (header, rows) = site.project.regions.split_first_mut()?;
    add_once(header, "manager")?;
    for row in rows {
        row.push("kim");
    }
    Some(())
}

fn change_macro(site: &mut Site) -> Option<()> {
    site.project.vat = "1.25";
    Some(())
}

fn change_column_var(site: &mut Site) -> Option<()> {
    site.project.large += 1;
    Some(())
}

fn change_filter_var(site: &mut Site) -> Option<()> {
    site.project.least += 1;
    Some(())
}

fn change_seed_cell(site: &mut Site) -> Option<()> {
    let (column, value) = pick(site.random, &[(1, "central"), (2, "11")]);
    site.project.regions[site.random.usize(1..4)][column] = value;
    Some(())
}

fn add_seed_row(site: &mut Site) -> Option<()> {
    let mut row = vec!["3", "west", "4", "kim"];
    row.truncate(site.project.regions[0].len());
    add_once(&mut site.project.regions, row)
}

fn add_filter(site: &mut Site) -> Option<()> {
    add_once(&mut site.model().filters, "id % 11 <> 0".into())
}

fn remove_filter(site: &mut Site) -> Option<()> {
    site.model().filters.pop()?;
    Some(())
}

fn switch_join(site: &mut Site) -> Option<()> {
    let join = site.model().join.as_mut()?;
    *join = if *join == "left" { "inner" } else { "left" };
    Some(())
}

fn add_join(site: &mut Site) -> Option<()> {
    // Below an inner join, another would drop no row.
    let feed = site.model().feed;
    if site
        .project
        .models
        .iter()
        .any(|it| it.feed == feed && it.join.is_some())
    {
        return None;
    }
    site.model_if(|it| it.feed != Feed::Customers)?.join = Some("inner");
    Some(())
}

fn change_formula(site: &mut Site) -> Option<()> {
    let position = site.free_column()?;
    let data_type = site.type_of(position);
    let column = &mut site.model().columns[position];
    let old = &column.formula;
    column.formula = match data_type {
        TEXT => format!("upper({old}) || '.'"),
        MONEY => format!("cast({old} + 1 as {MONEY})"),
        _ => format!("({old}) + 1"),
    };
    // A later change of the input's type must not make this formula invalid.
    column.data_type = Some(data_type);
    Some(())
}

fn add_column(site: &mut Site) -> Option<()> {
    let name = format!("extra_{}", site.random.u16(..));
    let model = site.model_if(|it| !it.selects_star)?;
    let formula = if model.groups_by_day {
        "max($)"
    } else {
        "$ * 2"
    };
    model
        .columns
        .push(Column::computed(&name, Some("id"), formula, INTEGER));
    Some(())
}

fn remove_column(site: &mut Site) -> Option<()> {
    let position = site.free_column()?;
    site.model().columns.remove(position);
    Some(())
}

/// Its readers keep the old name for their own columns, unless they select `*`.
fn rename_column(site: &mut Site) -> Option<()> {
    rename(site, false)
}

fn rename_column_throughout(site: &mut Site) -> Option<()> {
    rename(site, true)
}

fn rename(site: &mut Site, throughout: bool) -> Option<()> {
    let position = site.free_column()?;
    let model = site.model();
    let old = model.columns[position].name.clone();
    let new = format!("{old}_value");
    model.columns[position].name.clone_from(&new);

    let mut renamed_in = vec![Some(model.name.clone())];
    for reader in &mut site.project.models {
        if !renamed_in.contains(&reader.parent) {
            continue;
        }
        for column in reader
            .columns
            .iter_mut()
            .filter(|it| it.input.as_ref() == Some(&old))
        {
            column.input = Some(new.clone());
            if column.name == old && (throughout || reader.selects_star) {
                column.name.clone_from(&new);
                renamed_in.push(Some(reader.name.clone()));
            }
        }
    }
    Some(())
}

fn retype_column(site: &mut Site) -> Option<()> {
    let position = site.free_column()?;
    let data_type = pick(site.random, &["bigint", MONEY, TEXT]);
    let name = site.model().columns[position].name.clone();
    let is_computed_on = |column: &Column| {
        column.formula != "$"
            && column
                .input
                .as_ref()
                .is_some_and(|it| it.starts_with(&name))
    };
    let readers = site.project.models.iter().filter(|it| it.parent.is_some());
    if site.type_of(position) != INTEGER || readers.flat_map(|it| &it.columns).any(is_computed_on) {
        return None;
    }

    let column = &mut site.model().columns[position];
    column.formula = format!("cast({} as {data_type})", column.formula);
    column.data_type = Some(data_type);
    Some(())
}

fn rename_model(site: &mut Site) -> Option<()> {
    let old = site.model().name.clone();
    let new = format!("{old}_new");
    for reader in &mut site.project.models {
        if reader.parent.as_ref() == Some(&old) {
            reader.parent = Some(new.clone());
        }
    }
    site.model().name = new;
    Some(())
}

fn alias_model(site: &mut Site) -> Option<()> {
    let model = site.model_if(|it| it.kind != Kind::Ephemeral)?;
    model.alias = Some(format!("all_{}", model.name));
    Some(())
}

fn remove_model(site: &mut Site) -> Option<()> {
    let name = site.model().name.clone();
    if site
        .project
        .models
        .iter()
        .any(|it| it.parent.as_ref() == Some(&name))
    {
        return None;
    }
    site.project.models.remove(site.index);
    Some(())
}

fn extend_key(site: &mut Site) -> Option<()> {
    add_once(&mut site.model_if(is_keyed_orders)?.key, "day")
}

fn replace_key(site: &mut Site) -> Option<()> {
    let model = site.model_if(is_keyed_orders)?;
    model.key = vec!["customer_id"];
    model.strategy = "delete+insert";
    model.lookback = 0;
    Some(())
}

fn remove_key(site: &mut Site) -> Option<()> {
    let model = site.model_if(is_keyed_orders)?;
    model.key.clear();
    model.lookback = 0;
    Some(())
}

fn shorten_lookback(site: &mut Site) -> Option<()> {
    site.model_if(|it| is_keyed_orders(it) && it.lookback > 0)?
        .lookback = 1;
    Some(())
}

fn switch_passing_kind(site: &mut Site) -> Option<()> {
    let kind = pick(site.random, &[Kind::View, Kind::Ephemeral, Kind::Table]);
    site.model_if(|it| !it.is_stored() && it.kind != kind)?.kind = kind;
    Some(())
}

fn start_storing(site: &mut Site) -> Option<()> {
    // Totals of orders change for days that are long past.
    site.model_if(|it| {
        !it.is_stored() && (it.feed == Feed::Events || it.feed == Feed::Orders && !it.groups_by_day)
    })?;
    generate::make_incremental(site.random, &mut site.project.models[site.index]);
    Some(())
}

fn stop_storing(site: &mut Site) -> Option<()> {
    let kind = pick(site.random, &[Kind::View, Kind::Table]);
    let model = site.model_if(|it| it.kind == Kind::Incremental)?;
    model.kind = kind;
    model.has_contract = false;
    model.indexes.clear();
    Some(())
}

fn add_index(site: &mut Site) -> Option<()> {
    let model = site.model_if(|it| it.kind == Kind::Incremental && !it.groups_by_day)?;
    add_once(&mut model.indexes, "customer_id")
}

fn add_constraint(site: &mut Site) -> Option<()> {
    let constraint = pick(
        site.random,
        &[
            "{type: not_null}",
            "{type: check, expression: \"day > '2000-01-01'\"}",
        ],
    );
    add_once(
        &mut site.model_if(|it| it.has_contract)?.constraints,
        constraint,
    )
}
