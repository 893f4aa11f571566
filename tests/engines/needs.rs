//! What a test needs of the PostgreSQL server, besides what the oldest supported version has.

use std::sync::LazyLock;

use libtest_mimic::{Completion, Trial};
use serde::Deserialize;

use crate::engine::Engine;
use crate::servers;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Needs {
    /// The oldest major version that will do.
    pub version: u32,
    /// The server has to be built with ICU, for collations that ignore letter case.
    pub icu: bool,
}

impl Needs {
    pub const MERGE: Self = Self::version(15);

    pub const fn version(version: u32) -> Self {
        Self {
            version,
            icu: false,
        }
    }

    /// A trial that is reported as ignored, with the reason, on a server that falls short.
    pub fn trial(
        self,
        engine: Engine,
        name: String,
        test: impl FnOnce() + Send + 'static,
    ) -> Trial {
        let run = move || {
            if engine == Engine::Postgres
                && let Some(lack) = self.unmet()
            {
                return Ok(Completion::ignored_with(format!("needs {lack}")));
            }
            test();
            Ok(Completion::Completed)
        };
        Trial::ignorable_test(name, run).with_ignored_flag(true)
    }

    /// One trial of `test` for each engine, named as in `duckdb::name`.
    pub fn on_each(self, engines: &[Engine], name: &str, test: fn(Engine)) -> Vec<Trial> {
        let on = |&engine: &Engine| {
            self.trial(engine, format!("{engine}::{name}"), move || test(engine))
        };
        engines.iter().map(on).collect()
    }

    fn unmet(self) -> Option<String> {
        static VERSION: LazyLock<u32> =
            LazyLock::new(|| ask("select current_setting('server_version_num')::int / 10000"));
        static ICU_COLLATIONS: LazyLock<u32> =
            LazyLock::new(|| ask("select count(*) from pg_collation where collprovider = 'i'"));

        if *VERSION < self.version {
            Some(format!("PostgreSQL {}", self.version))
        } else if self.icu && *ICU_COLLATIONS == 0 {
            Some("a server with ICU".to_owned())
        } else {
            None
        }
    }
}

fn ask(query: &str) -> u32 {
    let mut client = servers::psql(servers::postgres_port(), "postgres");
    client.push("-At".into());
    let answer = servers::send(&client, query).succeeds();
    answer.trim().parse().unwrap()
}
