//! Seeded property tests of keys: random batches, compared with a model of the table in memory.

use fastrand::Rng;

use crate::servers::Database;
use crate::workspace::Workspace;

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
        let key = self
            .key
            .iter()
            .map(|part| part.map_or("NULL".to_owned(), &write));
        key.chain([self.amount.to_string()]).collect()
    }
}

fn with_key(rows: &[Row], row: &Row) -> usize {
    rows.iter().filter(|other| other.key == row.key).count()
}

fn copies(rows: &[Row], row: &Row) -> usize {
    rows.iter().filter(|other| *other == row).count()
}

/// Whether the default rule for NULL stops the run.
fn is_refused(stored: &[Row], batch: &[Row]) -> bool {
    stored
        .iter()
        .filter(|row| row.has_null() && with_key(batch, row) > 0)
        .any(|row| {
            let shrinks = with_key(stored, row) > with_key(batch, row);
            let lacks_copy = row.is_keyless() && copies(stored, row) > copies(batch, row);
            shrinks || lacks_copy
        })
}

fn replaced(stored: &[Row], batch: &[Row], null_keys: &str) -> Vec<Row> {
    let stays = |row: &&Row| with_key(batch, row) == 0 || null_keys == "distinct" && row.has_null();
    stored.iter().filter(stays).chain(batch).cloned().collect()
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

fn database(dialect: &str, columns: &[&str], config: &str) -> Database {
    let config = format!("config(materialized='incremental', unique_key={columns:?}{config})");
    let model = format!(
        "{{{{ {config} }}}} select {}, amount from incoming",
        columns.join(", ")
    );
    Database::new(
        dialect,
        Workspace::new(&[("models/stored_rows.sql", &model)]),
    )
}

/// Keys of one and two columns that hold NULLs, under each setting of `null_keys`.
pub fn null_keys(dialect: &str) {
    let mut random = Rng::with_seed(7);
    let rounds = if dialect == "trino" { 3 } else { 12 };

    for (width, null_keys) in [
        (1, "default"),
        (2, "default"),
        (1, "match"),
        (2, "match"),
        (2, "distinct"),
    ] {
        let columns = &["a", "b"][..width];
        let config = match null_keys {
            "default" => String::new(),
            _ => format!(", meta={{'delsert': {{'null_keys': '{null_keys}'}}}}"),
        };
        let database = database(dialect, columns, &config);
        database.rows(&format!(
            "create table incoming ({} int, amount int)",
            columns.join(" int, ")
        ));
        let stream = database.stream("");

        let mut stored = vec![];
        for _ in 0..rounds {
            let mut batch = vec![];
            for _ in 0..random.usize(0..7) {
                let key = (0..width)
                    .map(|_| random.choice([None, Some("1"), Some("2")]).unwrap())
                    .collect();
                batch.push(Row {
                    key,
                    amount: random.u8(0..2),
                });
            }
            database.rows(&format!(
                "delete from incoming; {}",
                insert(&batch, str::to_owned)
            ));

            let outcome = database.pipe(&stream);
            if null_keys == "default" && is_refused(&stored, &batch) {
                outcome.fails_with(&["null_keys"]);
            } else {
                outcome.succeeds();
                stored = replaced(&stored, &batch, null_keys);
            }
            assert_eq!(
                database.rows("select * from stored_rows"),
                printed(&stored),
                "{null_keys}, {batch:?}"
            );
        }
    }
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

    fn declared(self, dialect: &str) -> &'static str {
        match (self, dialect) {
            (Self::Integer, _) => "integer",
            (Self::Date, _) => "date",
            (_, "trino") => "varchar",
            (Self::Text, "mysql") => "varchar(20) collate utf8mb4_bin",
            (Self::Text, _) => "varchar(20)",
            (Self::BlindText, "postgres") => "varchar(20) collate blind",
            (Self::BlindText, "mysql") => "varchar(20) collate utf8mb4_general_ci",
            (Self::BlindText, _) => "varchar(20) collate nocase",
        }
    }

    fn literal(self, value: &str, dialect: &str) -> String {
        match self {
            Self::Integer => value.to_owned(),
            Self::Date if dialect == "trino" => format!("date '{value}'"),
            _ => format!("'{value}'"),
        }
    }
}

/// The batch's key changes its type and collation from run to run. A key replaces only the one that prints as it does.
/// A batch of another family of types may be refused instead, and then nothing changes.
pub fn changing_types(dialect: &str) {
    let mut random = Rng::with_seed(11);
    let rounds = if dialect == "trino" { 2 } else { 8 };

    for (stored_type, strategy) in KeyType::ALL
        .into_iter()
        .flat_map(|it| [(it, "delete+insert"), (it, "merge")])
    {
        let database = database(
            dialect,
            &["code"],
            &format!(", incremental_strategy='{strategy}'"),
        );
        if dialect == "postgres" {
            database.rows("create collation blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)");
        }
        database.rows(&format!(
            "create table stored_rows (code {}, amount int)",
            stored_type.declared(dialect)
        ));
        let stream = database.stream("");

        let mut stored = vec![];
        for round in 0..rounds {
            let batch_type = if round == 0 {
                stored_type
            } else {
                random.choice(KeyType::ALL).unwrap()
            };
            let mut batch = vec![];
            for value in batch_type.values().iter().copied().map(Some).chain([None]) {
                if round == 0 || random.u8(0..3) == 0 {
                    batch.push(Row {
                        key: vec![value],
                        amount: random.u8(0..3),
                    });
                }
            }
            let create = format!(
                "create table incoming (code {}, amount int)",
                batch_type.declared(dialect)
            );
            let insert = insert(&batch, |value| batch_type.literal(value, dialect));
            database.rows(&format!(
                "drop table if exists incoming; {create}; {insert}"
            ));

            let outcome = database.pipe(&stream);
            let case = format!(
                "{strategy} of {batch_type:?} into {stored_type:?}, {batch:?}: {}",
                outcome.stderr
            );
            let is_same_family =
                batch_type == stored_type || batch_type.is_text() && stored_type.is_text();
            if is_refused(&stored, &batch) {
                assert_ne!(outcome.status, 0, "{case}");
            } else if is_same_family {
                assert_eq!(outcome.status, 0, "{case}");
            }
            if outcome.status == 0 {
                stored = replaced(&stored, &batch, "default");
            }
            assert_eq!(
                database.rows("select code, amount from stored_rows"),
                printed(&stored),
                "{case}"
            );
        }
    }
}
