//! The read-only script that says how old each source's last load is.

use crate::dialect::Dialect;
use crate::ir::Freshness;

/// What the script fails with. It has no comma, where MySQL would cut it.
pub const STALE: &str = "a source is past its error_after or could not be checked";

/// An engine's own part of the script. A source's line starts with its status.
#[derive(Debug)]
pub struct FreshnessWords {
    pub begin: &'static str,
    /// The seconds since `loaded_at`, which is in UTC unless it has a zone.
    pub age: &'static str,
    /// Prints the value of `line`, or `unread` if that fails, and remembers a status of `error`.
    pub report: fn(line: &str, unread: &str) -> String,
    /// Fails with [`STALE`] if any line had that status.
    pub end: fn() -> String,
}

/// The statements that check one source.
pub fn report_freshness(
    dialect: &dyn Dialect,
    words: &FreshnessWords,
    source: &Freshness,
) -> String {
    let error = |why: &str| dialect.literal(&format!("error {}: {why}", source.name));

    let line = match &source.loaded_at {
        Some(query) => line(dialect, words, source, query),
        None => error(
            "needs loaded_at_field or loaded_at_query; delsert has no freshness from metadata",
        ),
    };
    (words.report)(&line, &error("could not be read"))
}

fn line(dialect: &dyn Dialect, words: &FreshnessWords, source: &Freshness, query: &str) -> String {
    // As in dbt, a table with no time in it is older than any threshold.
    let mut status = "case when age is null and loaded_at is not null then 'error '".to_owned();
    for (limit, word) in [(source.error_after, "error"), (source.warn_after, "warn ")] {
        if let Some(limit) = limit {
            let seconds = limit.as_secs();
            status += &format!("\n    when age is null or age > {seconds} then '{word} '");
        }
    }
    status += "\n    else 'pass  ' end\n ";

    let age_in = |unit: &str, seconds: u32| {
        let amount = dialect.as_text(&format!("round(age / {seconds}.0, 1)"));
        dialect.concat(&[&amount, &format!("' {unit} old'")])
    };
    let age = format!(
        "case when loaded_at is null then 'no row has a time'
    when age is null then 'its latest value is not a time'
    when abs(age) < 3600 then {}
    when abs(age) < 86400 then {}
    else {} end",
        age_in("minutes", 60),
        age_in("hours", 3600),
        age_in("days", 86400),
    );

    let name = dialect.literal(&format!("{}: ", source.name));
    format!(
        "(select {}\nfrom (select loaded_at, {} as age from (select (\n{query}\n) as loaded_at) as latest) as aged)",
        dialect.concat(&[&status, &name, &age]),
        words.age
    )
}
