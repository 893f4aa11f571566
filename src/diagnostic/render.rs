//! A message as text for people, or as JSON for editors.

use annotate_snippets::{AnnotationKind, Group, Level as Style, Origin, Renderer, Snippet};
use serde_json::json;

use super::{Diagnostic, Level, Location};

impl Diagnostic {
    /// In the manner of rustc, with colours that the output stream may strip.
    pub fn to_text(&self) -> String {
        let style = match self.level {
            Level::Info => return self.message.clone(),
            Level::Warning => Style::WARNING,
            Level::Error | Level::Fatal => Style::ERROR,
        };
        let mut groups = vec![placed(
            Group::with_title(style.primary_title(&self.message)),
            self.location.as_ref(),
        )];
        for (note, location) in &self.notes {
            groups.push(placed(
                Group::with_title(Style::NOTE.secondary_title(note)),
                location.as_ref(),
            ));
        }
        let stopped = (self.nodes.len() > 1).then(|| {
            format!(
                "this stops {} nodes: {}",
                self.nodes.len(),
                self.nodes.join(", ")
            )
        });
        groups.extend(
            stopped
                .iter()
                .map(|note| Group::with_title(Style::NOTE.secondary_title(note))),
        );
        groups.extend(
            self.help
                .iter()
                .map(|help| Group::with_title(Style::HELP.secondary_title(help))),
        );
        Renderer::styled().render(&groups) + "\n"
    }

    pub fn to_json(&self) -> serde_json::Value {
        let place = |location: &Option<Location>| {
            location.as_ref().map(|at| {
                let (line, column) = at.line_and_column();
                json!({"file": at.file.path, "line": line, "column": column})
            })
        };
        let level = match self.level {
            Level::Info => "info",
            Level::Warning => "warning",
            Level::Error | Level::Fatal => "error",
        };
        let notes: Vec<_> = self
            .notes
            .iter()
            .map(|(note, at)| json!({"message": note, "location": place(at)}))
            .collect();
        json!({"level": level, "message": self.message, "location": place(&self.location), "notes": notes, "help": self.help, "nodes": self.nodes})
    }
}

/// Adds the source line, with the span underlined as far as the line goes.
fn placed<'a>(group: Group<'a>, location: Option<&'a Location>) -> Group<'a> {
    const LONGEST_SHOWN: usize = 4096;
    let Some(location @ Location { file, span }) = location else {
        return group;
    };
    let (number, column) = location.line_and_column();
    let start = file.text.floor_char_boundary(span.start);
    let line_start = file.text[..start].rfind('\n').map_or(0, |at| at + 1);
    let line = file.text[line_start..].split('\n').next().unwrap_or("");
    if file.private || line.is_empty() || line.len() > LONGEST_SHOWN {
        return group.element(Origin::path(&file.path).line(number).char_column(column));
    }
    let end = line.ceil_char_boundary(span.end.max(start) - line_start);
    let underline = AnnotationKind::Primary.span(start - line_start..end);
    group.element(
        Snippet::source(line)
            .path(&file.path)
            .line_start(number)
            .annotation(underline),
    )
}
