//! Seeded property tests of keys: random batches, compared with a copy of the table in memory.

use fastrand::Rng;
use libtest_mimic::Trial;

use crate::database::Database;
use crate::engine::Engine;
use crate::needs::Needs;
use crate::on_each;
use crate::workspace::Workspace;

pub fn trials() -> Vec<Trial> {
    let mut trials = on_each(
        &Engine::ALL,
        "random_batches_agree_with_a_model",
        keys_with_nulls,
    );
    let needs = Needs {
        icu: true,
        ..Needs::MERGE
    };
    trials.extend(needs.on_each(
        &Engine::ALL,
        "random_key_types_agree_with_a_model",
        keys_of_changing_types,
    ));
    trials
}

/// The setting `null_keys`.
#[derive(Debug, Clone, Copy, PartialEq)]
enum NullKeys {
    Default,
    Match,
    Distinct,
}

impl NullKeys {
    /// What it adds to the arguments of `config()`.
    fn config(self) -> &'static str {
        match self {
            Self::Default => "",
            Self::Match => ", meta={'delsert': {'null_keys': 'match'}}",
            Self::Distinct => ", meta={'delsert': {'null_keys': 'distinct'}}",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
struct Row {
    key: Vec<Option<&'static str>>,
    /// Has few values, so that a batch often brings a copy of a stored row.
    amount: u8,
}

impl Row {
    fn has_null(&self) -> bool {
        self.key.contains(&None)
    }

    fn is_keyless(&self) -> bool {
        self.key.iter().all(Option::is_none)
    }

    fn cells(&self, write: impl Fn(&str) -> String) -> Vec<String> {
        let mut cells = vec![];
        for part in &self.key {
            cells.push(part.map_or("NULL".to_owned(), &write));
        }
        cells.push(self.amount.to_string());
        cells
    }
}

fn count_with_key(rows: &[Row], row: &Row) -> usize {
    rows.iter().filter(|other| other.key == row.key).count()
}

fn count_copies(rows: &[Row], row: &Row) -> usize {
    rows.iter().filter(|other| *other == row).count()
}

/// Whether the default rule for NULL stops the run.
fn is_refused(stored: &[Row], batch: &[Row]) -> bool {
    for row in stored {
        if !row.has_null() || count_with_key(batch, row) == 0 {
            continue;
        }

        let shrinks = count_with_key(stored, row) > count_with_key(batch, row);
        let lacks_copy = row.is_keyless() && count_copies(stored, row) > count_copies(batch, row);
        if shrinks || lacks_copy {
            return true;
        }
    }
    false
}

/// The rows of the table once the batch is loaded.
fn replaced(stored: &[Row], batch: &[Row], null_keys: NullKeys) -> Vec<Row> {
    let mut rows = stored.to_vec();
    rows.retain(|row| {
        let never_matches = null_keys == NullKeys::Distinct && row.has_null();
        never_matches || count_with_key(batch, row) == 0
    });
    rows.extend_from_slice(batch);
    rows
}

fn printed(rows: &[Row]) -> Vec<String> {
    let mut lines: Vec<String> = rows
        .iter()
        .map(|row| row.cells(str::to_owned).join("|"))
        .collect();
    lines.sort();
    lines
}

fn insert(rows: &[Row], literal: impl Fn(&str) -> String) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let values: Vec<String> = rows
        .iter()
        .map(|row| row.cells(&literal).join(", "))
        .collect();
    format!("insert into incoming values ({});", values.join("), ("))
}

fn database(engine: Engine, key: &[&str], more_config: &str) -> Database {
    let config = format!("config(materialized='incremental', unique_key={key:?}{more_config})");
    let model = format!(
        "{{{{ {config} }}}} select {}, amount from incoming",
        key.join(", ")
    );
    Database::new(
        engine,
        Workspace::new(&[("models/stored_rows.sql", &model)]),
    )
}

/// Keys of one and two columns that hold NULLs, under each setting of `null_keys`.
fn keys_with_nulls(engine: Engine) {
    let mut random = Rng::with_seed(7);
    load_keys_with_nulls(engine, &["a"], NullKeys::Default, &mut random);
    load_keys_with_nulls(engine, &["a", "b"], NullKeys::Default, &mut random);
    load_keys_with_nulls(engine, &["a"], NullKeys::Match, &mut random);
    load_keys_with_nulls(engine, &["a", "b"], NullKeys::Match, &mut random);
    load_keys_with_nulls(engine, &["a", "b"], NullKeys::Distinct, &mut random);
}

fn load_keys_with_nulls(engine: Engine, key: &[&str], null_keys: NullKeys, random: &mut Rng) {
    let database = database(engine, key, null_keys.config());
    database.rows(&format!(
        "create table incoming ({} int, amount int)",
        key.join(" int, ")
    ));
    let stream = database.stream("");

    let rounds = if engine == Engine::Trino { 3 } else { 12 };
    let mut stored = vec![];
    for _ in 0..rounds {
        let batch = batch_with_nulls(key.len(), random);
        let insert = insert(&batch, str::to_owned);
        database.rows(&format!("delete from incoming; {insert}"));

        let outcome = database.pipe(&stream);
        if null_keys == NullKeys::Default && is_refused(&stored, &batch) {
            outcome.fails_with(&["null_keys"]);
        } else {
            outcome.succeeds();
            stored = replaced(&stored, &batch, null_keys);
        }

        let rows = database.rows("select * from stored_rows");
        assert_eq!(rows, printed(&stored), "{null_keys:?}, {batch:?}");
    }
}

fn batch_with_nulls(key_columns: usize, random: &mut Rng) -> Vec<Row> {
    let mut batch = vec![];
    for _ in 0..random.usize(0..7) {
        let mut key = vec![];
        for _ in 0..key_columns {
            key.push(random.choice([None, Some("1"), Some("2")]).unwrap());
        }
        batch.push(Row {
            key,
            amount: random.u8(0..2),
        });
    }
    batch
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum KeyType {
    Integer,
    Date,
    Text,
    /// Text under a collation that ignores letter case.
    BlindText,
}

impl KeyType {
    const ALL: [Self; 4] = [Self::Integer, Self::Date, Self::Text, Self::BlindText];

    fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::BlindText)
    }

    fn is_in_family_of(self, other: Self) -> bool {
        self == other || (self.is_text() && other.is_text())
    }

    /// Each as it prints. Many of the texts equal another value under some type or collation.
    fn values(self) -> &'static [&'static str] {
        match self {
            Self::Integer => &["7", "0", "20240107"],
            Self::Date => &["2024-01-07", "2024-01-08"],
            _ => &[
                "7",
                "007",
                "7.0",
                "2024-01-07",
                "2024-1-7",
                "a",
                "A",
                "a ",
                "á",
                "",
                "🍎",
                "🍌",
            ],
        }
    }

    fn declared(self, engine: Engine) -> &'static str {
        match (self, engine) {
            (Self::Integer, _) => "integer",
            (Self::Date, _) => "date",
            (_, Engine::Trino) => "varchar",
            (Self::Text, Engine::MySql) => "varchar(20) collate utf8mb4_bin",
            (Self::Text, _) => "varchar(20)",
            (Self::BlindText, Engine::Postgres) => "varchar(20) collate blind",
            (Self::BlindText, Engine::MySql) => "varchar(20) collate utf8mb4_general_ci",
            (Self::BlindText, _) => "varchar(20) collate nocase",
        }
    }

    fn create_table(self, name: &str, engine: Engine) -> String {
        format!(
            "create table {name} (code {}, amount int)",
            self.declared(engine)
        )
    }

    fn literal(self, value: &str, engine: Engine) -> String {
        match self {
            Self::Integer => value.to_owned(),
            Self::Date if engine == Engine::Trino => format!("date '{value}'"),
            _ => format!("'{value}'"),
        }
    }
}

/// The batch's key changes its type and collation from run to run, and replaces only the key that
/// prints as it does. A batch of another family of types may be refused, and then nothing changes.
fn keys_of_changing_types(engine: Engine) {
    let mut random = Rng::with_seed(11);
    for stored_type in KeyType::ALL {
        for strategy in ["delete+insert", "merge"] {
            load_keys_of_changing_types(engine, stored_type, strategy, &mut random);
        }
    }
}

fn load_keys_of_changing_types(
    engine: Engine,
    stored_type: KeyType,
    strategy: &str,
    random: &mut Rng,
) {
    let database = database(
        engine,
        &["code"],
        &format!(", incremental_strategy='{strategy}'"),
    );
    if engine == Engine::Postgres {
        let options = "provider = icu, locale = 'und-u-ks-level1', deterministic = false";
        database.rows(&format!("create collation blind ({options})"));
    }
    database.rows(&stored_type.create_table("stored_rows", engine));
    let stream = database.stream("");

    let rounds = if engine == Engine::Trino { 2 } else { 8 };
    let mut stored = vec![];
    for round in 0..rounds {
        // The first batch fills the table with every value of its own type.
        let is_first = round == 0;
        let batch_type = if is_first {
            stored_type
        } else {
            random.choice(KeyType::ALL).unwrap()
        };
        let mut batch = vec![];
        for value in batch_type.values().iter().copied().map(Some).chain([None]) {
            if is_first || random.u8(0..3) == 0 {
                batch.push(Row {
                    key: vec![value],
                    amount: random.u8(0..3),
                });
            }
        }

        let create = batch_type.create_table("incoming", engine);
        let insert = insert(&batch, |value| batch_type.literal(value, engine));
        database.rows(&format!(
            "drop table if exists incoming; {create}; {insert}"
        ));

        let outcome = database.pipe(&stream);
        let case = format!("{strategy} of {batch_type:?} into {stored_type:?}, {batch:?}");
        if is_refused(&stored, &batch) {
            assert_ne!(outcome.status, 0, "{case}");
        } else if batch_type.is_in_family_of(stored_type) {
            assert_eq!(outcome.status, 0, "{case}: {}", outcome.stderr);
        }

        if outcome.status == 0 {
            stored = replaced(&stored, &batch, NullKeys::Default);
        }
        let rows = database.rows("select code, amount from stored_rows");
        assert_eq!(rows, printed(&stored), "{case}: {}", outcome.stderr);
    }
}
