//! A probe's output as a client prints it, among whatever else that has to say.

use std::borrow::Cow;
use std::path::Path;

use super::{Catalog, probed};
use crate::diagnostic::{Diagnostic, Result};
use crate::limits;
use crate::project::read_text;
use crate::sql::Syntax;

impl Catalog {
    pub fn of_client(path: &Path, syntax: &Syntax) -> Result<Self> {
        let shown = path.display().to_string();
        let output = read_text(path, &shown, limits::CATALOG_BYTES)?;
        let fault = |cause: String| {
            Diagnostic::error(format!(
                "the client did not print the probe's answer: {cause}"
            ))
            .note(format!("what it printed is in {shown}"), None)
            .help("CLIENT has to print each row as a plain line on its standard output")
        };

        let text = probes_lines(&output).ok_or_else(|| fault("no line starts it".into()))?;
        let json = probed::parse_json(&text).map_err(|error| fault(error.to_string()))?;
        probed::read(json, syntax).map_err(fault)
    }
}

/// Every line of the probe's starts with a bracket or a quote, and the last is `]}` by itself.
fn probes_lines(output: &str) -> Option<String> {
    let mut lines = output.lines();
    let first = lines.find(|line| line.contains(&format!("\"{}\"", probed::FORMAT_KEY)))?;

    let mut text = String::new();
    for line in std::iter::once(first).chain(lines) {
        let line = match first.chars().next() {
            Some('"') => of_csv(line),
            Some('|') => line.trim_matches('|').into(),
            _ => line.into(),
        };
        if line.trim_start().starts_with(['{', '}', '[', ']', '"']) {
            text += &line;
            text += "\n";
        }
        if line.trim_end() == "]}" {
            break;
        }
    }
    Some(text)
}

/// Trino's client prints CSV unless it is told otherwise.
fn of_csv(line: &str) -> Cow<'_, str> {
    match line.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
        Some(cell) => cell.replace("\"\"", "\"").into(),
        None => "".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clients_own_lines_and_quotes_are_left_out() {
        let plain = "{\"delsert_catalog\": 1, \"answers\": [\n]}\n";
        for output in [
            "[banner]\n{\"delsert_catalog\": 1, \"answers\": [\nTime: 1 ms\n \n]}\n[bye]\n",
            "\"{\"\"delsert_catalog\"\": 1, \"\"answers\"\": [\"\nSET SESSION\n\"]}\"\n",
        ] {
            assert_eq!(probes_lines(output).unwrap(), plain);
        }
        assert_eq!(probes_lines("nothing"), None);
    }
}
