//! A message as text for people, or as JSON for editors.

use annotate_snippets::{AnnotationKind, Group, Level as Style, Origin, Renderer, Snippet};
use serde_json::{Value as Json, json};

use super::{Diagnostic, Level, Location};

/// A line with more bytes than this was written by a program, and quoting it would help nobody.
const LONGEST_QUOTED_LINE: usize = 4096;

impl Diagnostic {
    /// In the manner of rustc, with colours that the output stream may strip.
    pub fn to_text(&self) -> String {
        let style = match self.level {
            Level::Info => return self.message.clone(),
            Level::Warning => Style::WARNING,
            Level::Error | Level::Fatal => Style::ERROR,
        };

        let title = Group::with_title(style.primary_title(&self.message));
        let mut groups = vec![with_place(title, self.location.as_ref())];
        for (note, location) in &self.notes {
            let title = Group::with_title(Style::NOTE.secondary_title(note));
            groups.push(with_place(title, location.as_ref()));
        }

        let count = self.nodes.len();
        if count > 1 {
            let note = format!("this stops {count} nodes: {}", self.nodes.join(", "));
            groups.push(Group::with_title(Style::NOTE.secondary_title(note)));
        }
        if let Some(help) = &self.help {
            groups.push(Group::with_title(Style::HELP.secondary_title(help)));
        }

        Renderer::styled().render(&groups) + "\n"
    }

    pub fn to_json(&self) -> Json {
        let level = match self.level {
            Level::Info => "info",
            Level::Warning => "warning",
            Level::Error | Level::Fatal => "error",
        };

        let mut notes = vec![];
        for (note, location) in &self.notes {
            notes.push(json!({
                "message": note,
                "location": location.as_ref().map(place_as_json),
            }));
        }

        json!({
            "level": level,
            "message": self.message,
            "location": self.location.as_ref().map(place_as_json),
            "notes": notes,
            "help": self.help,
            "nodes": self.nodes,
        })
    }
}

fn place_as_json(location: &Location) -> Json {
    let (line, column) = location.line_and_column();
    json!({"file": location.file.path, "line": line, "column": column})
}

/// Adds the place, and its line of source with the span underlined as far as that line goes.
fn with_place<'a>(group: Group<'a>, location: Option<&'a Location>) -> Group<'a> {
    let Some(location) = location else {
        return group;
    };
    let file = &location.file;
    let (number, column) = location.line_and_column();
    let line_start = location.line_start();
    let line = file.text[line_start..].split('\n').next().unwrap_or("");

    if file.private || line.is_empty() || line.len() > LONGEST_QUOTED_LINE {
        return group.element(Origin::path(&file.path).line(number).char_column(column));
    }

    let start = location.offset() - line_start;
    let end = location.span.end.saturating_sub(line_start).max(start);
    let underline = AnnotationKind::Primary.span(start..line.ceil_char_boundary(end));
    let snippet = Snippet::source(line).path(&file.path).line_start(number);
    group.element(snippet.annotation(underline))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::diagnostic::SourceFile;

    #[test]
    fn a_private_file_is_named_but_never_quoted() {
        let rendered = |private| {
            let file = Arc::new(SourceFile {
                path: "profiles.yml".into(),
                text: "dev:\n  password: hunter2\n".into(),
                private,
                ..SourceFile::default()
            });
            Diagnostic::error("wrong").at(file.line(2)).to_text()
        };

        assert!(rendered(false).contains("hunter2"));
        assert!(!rendered(true).contains("hunter2"));
        assert!(rendered(true).contains("profiles.yml:2:3"));
    }

    #[test]
    fn json_has_every_field_even_if_it_is_empty() {
        let file = SourceFile::new("a.sql", "select\n  oops");
        let error = Diagnostic::fatal("wrong")
            .at(file.line(2))
            .note("why", None);
        let expected = json!({
            "level": "error",
            "message": "wrong",
            "location": {"file": "a.sql", "line": 2, "column": 3},
            "notes": [{"message": "why", "location": null}],
            "help": null,
            "nodes": [],
        });
        assert_eq!(error.to_json(), expected);
    }
}
