//! The engines that the tests run on.

use std::fmt;

use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Postgres,
    DuckDb,
    Sqlite,
    MySql,
    Trino,
}

impl Engine {
    pub const ALL: [Self; 5] = [
        Self::Postgres,
        Self::DuckDb,
        Self::Sqlite,
        Self::MySql,
        Self::Trino,
    ];

    /// The engines that start in a moment. They are also the ones with transactions.
    pub const FAST: [Self; 4] = [Self::Postgres, Self::DuckDb, Self::Sqlite, Self::MySql];

    /// The name of its dialect, as in a profile's `type`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Postgres => "postgres",
            Self::DuckDb => "duckdb",
            Self::Sqlite => "sqlite",
            Self::MySql => "mysql",
            Self::Trino => "trino",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
