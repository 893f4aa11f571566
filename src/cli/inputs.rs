//! The flags that change what `ref` and `source` read. The doc comments are the text of `--help`.

use std::path::PathBuf;

use clap::Args;
use jiff::tz::Offset;
use jiff::{Span, Timestamp};

use super::environment::{switch, variable};
use super::flags::parse_time;
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::jinja::{Fields, yaml};
use crate::options::{Inputs, Sample};
use crate::settings::variables;

#[derive(Debug, Args)]
#[command(next_help_heading = "Inputs")]
pub struct InputFlags {
    /// Read each model that is not selected under its name in this target, and never write there
    #[arg(long, value_name = "TARGET")]
    defer_target: Option<String>,

    /// Read each unselected model that this target lacks under its name in dbt's manifest.json
    #[arg(long, env = variable!("DEFER"), value_parser = switch("DEFER"))]
    defer: bool,

    /// The folder of dbt's manifest.json, relative to the project
    #[arg(long, env = variable!("STATE"), value_name = "DIR")]
    state: Option<PathBuf>,

    /// The folder to defer to instead of --state
    #[arg(long, env = variable!("DEFER_STATE"), value_name = "DIR")]
    defer_state: Option<PathBuf>,

    /// Defer even the models that this target has
    #[arg(long, env = variable!("FAVOR_STATE"), value_parser = switch("FAVOR_STATE"))]
    favor_state: bool,

    /// Read no rows from any ref or source
    #[arg(long, env = variable!("EMPTY"), value_parser = switch("EMPTY"))]
    empty: bool,

    /// Read only the rows whose event_time is in '3 days', or in '{start: 2024-01-01, end: 2024-02-01}'
    #[arg(long, env = variable!("SAMPLE"), value_parser = parse_range, value_name = "RANGE")]
    #[arg(conflicts_with = "event_time_start")]
    sample: Option<Sample>,

    #[arg(long, hide = true)]
    no_defer: bool,
    #[arg(long, hide = true)]
    no_favor_state: bool,
    #[arg(long, hide = true)]
    no_empty: bool,

    #[arg(long, hide = true, env = variable!("DEFER_TO_STATE"), value_parser = switch("DEFER_TO_STATE"))]
    deprecated_defer: bool,
    #[arg(long, hide = true, env = variable!("FAVOR_STATE_MODE"), value_parser = switch("FAVOR_STATE_MODE"))]
    deprecated_favor_state: bool,
    #[arg(long, hide = true, env = variable!("ARTIFACT_STATE_PATH"))]
    deprecated_state: Option<PathBuf>,
}

impl InputFlags {
    pub fn inputs(&self) -> Inputs {
        Inputs {
            defer_target: self.defer_target.clone(),
            defer: (self.defer || self.deprecated_defer) && !self.no_defer,
            state: self.state.clone().or(self.deprecated_state.clone()),
            defer_state: self.defer_state.clone(),
            favor_state: (self.favor_state || self.deprecated_favor_state) && !self.no_favor_state,
            empty: self.empty && !self.no_empty,
            sample: self.sample,
        }
    }

    /// Fails if one of the flags is given to a command that reads every input whole, and where the
    /// target has it. A variable is meant for the builds of a whole session, so it is passed over.
    pub fn refuse(&self, command: &str) -> Result<()> {
        let inputs = self.inputs();
        // Each flag, whether it is set, and the variables that may have set it.
        let flags: [(&str, bool, &[&str]); 5] = [
            ("--defer", inputs.defer, &["DEFER", "DEFER_TO_STATE"]),
            ("--empty", inputs.empty, &["EMPTY"]),
            ("--sample", inputs.sample.is_some(), &["SAMPLE"]),
            (
                "--state",
                inputs.state.is_some(),
                &["STATE", "ARTIFACT_STATE_PATH"],
            ),
            ("--defer-target", inputs.defer_target.is_some(), &[]),
        ];
        for (flag, is_given, settings) in flags {
            let is_of_environment = settings.iter().any(|it| variables::find(it).is_some());
            if is_given && !is_of_environment {
                let error = Diagnostic::fatal(format!("`delsert {command}` does not take {flag}"));
                return Err(error.help(
                    "it describes the project as a whole run builds it; leave the flag out",
                ));
            }
        }
        Ok(())
    }
}

/// <https://docs.getdbt.com/docs/build/sample-flag>
fn parse_range(text: &str) -> std::result::Result<Sample, &'static str> {
    if !text.trim_start().starts_with('{') {
        let expected = "expected a number of hours, days, months or years, such as '3 days'";
        return parse_span(text).map(Sample::Last).ok_or(expected);
    }

    let expected = "expected a start and an end, as in '{start: 2024-01-01, end: 2024-02-01}'";
    let bounds = yaml::read(&SourceFile::new("--sample", text)).map_err(|_| expected)?;
    if bounds.entries().len() != 2 {
        return Err(expected);
    }
    let bound = |name| parse_time(&bounds.field(name).ok_or(expected)?.to_string());
    let start = bound("start")?;
    let end = bound("end")?;
    if start >= end {
        return Err("the start must be before the end");
    }
    Ok(Sample::Between(start, end))
}

fn parse_span(text: &str) -> Option<Span> {
    let (count, unit) = text.trim().split_once(' ')?;
    let count: u32 = count.parse().ok()?;
    let span = match unit.to_lowercase().trim_end_matches('s') {
        "hour" => Span::new().try_hours(count),
        "day" => Span::new().try_days(count),
        "month" => Span::new().try_months(count),
        "year" => Span::new().try_years(count),
        _ => return None,
    };
    let span = span.ok()?;

    // No engine reads a year before the first.
    let (start, _) = Sample::Last(span).bounds(Timestamp::now());
    (Offset::UTC.to_datetime(start).year() > 0).then_some(span)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bounds(text: &str) -> String {
        let now = parse_time("2024-03-31 10:00").unwrap();
        let (start, end) = parse_range(text).unwrap().bounds(now);
        format!("{start} {end}")
    }

    #[test]
    fn a_range_is_relative_to_the_clock_or_has_two_times() {
        assert_eq!(
            bounds("1 Month"),
            "2024-02-29T10:00:00Z 2024-03-31T10:00:00Z"
        );
        assert_eq!(
            bounds("{'start': '2024-01-01', end: 2024-01-02 18:00:00}"),
            "2024-01-01T00:00:00Z 2024-01-02T18:00:00Z"
        );
        for text in [
            "3",
            "3 weeks",
            "-1 days",
            "9999 years",
            "{start: 2024-01-01}",
            "{",
        ] {
            assert!(parse_range(text).is_err(), "{text}");
        }
    }
}
