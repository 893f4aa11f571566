//! The tests that run scripts on real engines. They are ignored unless asked for, as tests/run does.

mod checks;
mod duckdb;
mod fixtures;
mod keys;
mod make;
mod postgres;
mod properties;
mod scenario;
mod servers;
mod sqlite;
#[path = "../workspace.rs"]
mod workspace;

use libtest_mimic::{Arguments, Trial};

const WITH_TRANSACTIONS: [&str; 4] = ["postgres", "duckdb", "sqlite", "mysql"];

fn trial(
    dialect: &'static str,
    name: &str,
    test: impl FnOnce(&'static str) + Send + 'static,
) -> Trial {
    let run = move || {
        test(dialect);
        Ok(())
    };
    Trial::test(format!("{dialect}::{name}"), run).with_ignored_flag(true)
}

fn main() -> std::process::ExitCode {
    let mut trials = scenario::trials();
    trials.extend(checks::trials());
    for dialect in WITH_TRANSACTIONS.into_iter().chain(["trino"]) {
        trials.push(trial(
            dialect,
            "purchase_history",
            fixtures::purchase_history,
        ));
        trials.push(trial(dialect, "user_full", fixtures::user_full));
        trials.push(trial(dialect, "shop", fixtures::shop));
        trials.push(trial(
            dialect,
            "random_batches_agree_with_a_model",
            keys::null_keys,
        ));
        trials.push(trial(
            dialect,
            "random_key_types_agree_with_a_model",
            keys::changing_types,
        ));
    }
    for dialect in WITH_TRANSACTIONS {
        trials.push(trial(
            dialect,
            "a_cut_stream_leaves_each_table_old_or_new",
            properties::cut_stream,
        ));
    }
    trials.push(trial(
        "duckdb",
        "a_failed_step_commits_nothing_under_any_runner",
        duckdb::failed_step,
    ));
    trials.extend(
        postgres::TESTS
            .iter()
            .map(|&(name, test)| trial("postgres", name, move |_| test())),
    );
    trials.push(trial(
        "trino",
        "make_builds_and_resumes",
        make::builds_and_resumes,
    ));
    trials.push(trial(
        "sqlite",
        "make_takes_a_pipeline_as_its_client",
        make::takes_a_pipeline_as_its_client,
    ));
    trials.extend(
        sqlite::TESTS
            .iter()
            .map(|&(name, test)| trial("sqlite", name, move |_| test())),
    );
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    servers::stop_all();
    conclusion.exit_code()
}
