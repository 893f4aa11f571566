//! Puts a query on the lines that it has in its file, so that `LINE 7` in the server's error is
//! line 7 there.
//!
//! The server counts the lines of the statement that EXECUTE runs, and tells only the client. So
//! the query gets as many line breaks before it as its file has. Jinja inside the query that adds
//! or removes lines still shifts the lines after it.

use std::path::Path;

use crate::diagnostic::SourceFile;
use crate::dialect::{Part, Script};

/// How many of a query's first lines are looked for in the file.
const LINES_TRIED: usize = 8;

pub(super) fn align(script: Script, file: &SourceFile) -> Script {
    // A YAML file has no query's lines, and each of its many tests would search all of it.
    let extension = Path::new(&file.path).extension();
    if !extension.is_some_and(|it| it.eq_ignore_ascii_case("sql")) {
        return script;
    }

    let mut aligned = Script::default();

    for part in script.parts {
        if let Part::Query(query) = &part
            && let Some(Part::Text(before)) = aligned.parts.last_mut()
            && (before.ends_with("$\n") || before.ends_with("(\n"))
            && let Some(count) = lines_before(query, &file.text)
        {
            before.pop();
            aligned.parts.push(Part::Incidental {
                written: "\n".repeat(count),
                recorded: "\n",
            });
        }
        aligned.parts.push(part);
    }
    aligned
}

/// How many lines of `source` stand before `query`, going by a line that only one of them can be.
fn lines_before(query: &str, source: &str) -> Option<usize> {
    // On the line of a dollar quote's tag, a `$` could be taken for the start of another.
    if query.starts_with('$') {
        return None;
    }

    let templates: Vec<&str> = source.lines().map(str::trim).collect();
    for (in_query, line) in query.lines().map(str::trim).enumerate().take(LINES_TRIED) {
        if line.is_empty() {
            continue;
        }
        let mut candidates = templates
            .iter()
            .enumerate()
            .filter(|(_, template)| may_render_as(template, line));

        if let (Some((in_source, _)), None) = (candidates.next(), candidates.next()) {
            return in_source.checked_sub(in_query);
        }
    }
    None
}

/// Whether a line of a template has the same text as `line` outside its Jinja.
fn may_render_as(template: &str, line: &str) -> bool {
    let Some((start, _)) = template.split_once('{') else {
        return template == line;
    };
    if !start.is_empty() {
        return line.starts_with(start.trim_end());
    }

    // The text after a leading tag, such as that of `config`.
    template
        .split('}')
        .filter_map(|piece| piece.split('{').next())
        .map(str::trim)
        .any(|text| text.contains(char::is_alphabetic) && line.starts_with(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_found_below_its_config() {
        let source = "{{ config(\n  materialized='table'\n) }}\n\nselect id\nfrom {{ ref('a') }}";

        assert_eq!(lines_before("select id\nfrom a", source), Some(4));
        assert_eq!(lines_before("select * from (\nselect id", source), Some(3));
        assert_eq!(lines_before("values (1)", source), None);
    }

    #[test]
    fn a_line_may_hold_jinja() {
        let source = "\n{{ config(alias='b') }} select id from {{ ref('a') }}";

        assert_eq!(lines_before("select id from a", source), Some(1));
    }

    #[test]
    fn a_line_that_stands_twice_decides_nothing() {
        let source = "{#\nselect\n#}\nselect\n  id";

        assert_eq!(lines_before("select\n  id", source), Some(3));
    }
}
