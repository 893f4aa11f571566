//! The tests that run scripts on real engines. They are ignored unless asked for, as by tests/run.

mod checks;
mod cut_stream;
mod database;
mod duckdb;
mod engine;
mod fixtures;
mod keys;
mod lineage;
mod make;
mod names;
mod needs;
mod plan;
mod play;
mod postgres;
mod queries;
mod scenario;
mod servers;
mod sqlite;
mod types;
mod upgrade;
#[path = "../workspace.rs"]
mod workspace;

use std::env;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use crate::engine::Engine;
use crate::needs::Needs;

/// A test that needs an engine, and fails by panicking.
fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    let run = move || {
        test();
        Ok(())
    };
    Trial::test(name, run).with_ignored_flag(true)
}

/// One trial of `test` for each engine, named as in `duckdb::name`.
fn on_each(engines: &[Engine], name: &str, test: fn(Engine)) -> Vec<Trial> {
    Needs::default().on_each(engines, name, test)
}

/// The number in an environment variable.
fn setting(variable: &str, default: u64) -> u64 {
    env::var(variable).map_or(default, |it| it.parse().unwrap())
}

/// The trials of functions that are written for one engine, each under the function's name.
macro_rules! trials_on {
    ($engine:expr, [$($test:ident),* $(,)?]) => {
        vec![$($crate::trial(format!("{}::{}", $engine, stringify!($test)), $test)),*]
    };
}
use trials_on;

fn main() -> ExitCode {
    let trials = [
        scenario::trials(),
        play::trials(),
        checks::trials(),
        fixtures::trials(),
        keys::trials(),
        names::trials(),
        types::trials(),
        lineage::trials(),
        plan::trials(),
        cut_stream::trials(),
        make::trials(),
        upgrade::trials(),
        duckdb::trials(),
        postgres::trials(),
        sqlite::trials(),
    ];
    let trials = trials.into_iter().flatten().collect();

    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    servers::stop_all();
    conclusion.exit_code()
}
