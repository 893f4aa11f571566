//! A snapshot's queries and other texts, as a report shows them.

use indexmap::IndexMap;

use super::texts::ROWS;
use super::{Query, Snapshot};
use crate::ir::Placeholder;

#[derive(Debug, Clone, PartialEq)]
pub struct Shown {
    pub queries: Vec<Query>,
    /// By name, with those of one name joined.
    pub texts: IndexMap<String, String>,
    /// The values that the run puts into the queries.
    pub placeholders: Vec<Placeholder>,
}

impl Snapshot {
    /// `None` if the snapshot does not record its texts.
    pub fn shown(&self) -> Option<&Shown> {
        self.shown.get_or_init(|| Shown::of(self)).as_ref()
    }
}

impl Shown {
    fn of(snapshot: &Snapshot) -> Option<Self> {
        let mut queries = snapshot.queries()?;
        let mut placeholders = vec![];
        for query in &mut queries {
            placeholders.extend(Placeholder::all_in(&query.sql).map(|(_, it)| it));
            query.sql = readable(&query.sql);
        }

        let mut texts = IndexMap::<String, String>::new();
        for (name, mut text) in snapshot.texts()? {
            // Without the commas, a new last row does not show as an edit to the one before it.
            if name == ROWS {
                text = text.replace("),\n", ")\n");
            }
            let joined = texts.entry(name.to_owned()).or_default();
            if !joined.is_empty() {
                joined.push('\n');
            }
            *joined += &readable(&text);
        }

        Some(Self {
            queries,
            texts,
            placeholders,
        })
    }
}

/// The text with words in place of each placeholder's marker.
fn readable(text: &str) -> String {
    let mut readable = String::new();
    let mut copied = 0;
    for (span, placeholder) in Placeholder::all_in(text) {
        readable += &text[copied..span.start];
        readable += &format!("{{{{ {} }}}}", in_words(&placeholder));
        copied = span.end;
    }
    readable + &text[copied..]
}

fn in_words(placeholder: &Placeholder) -> String {
    match placeholder {
        Placeholder::Fetched { fetch, reading } => format!("value {reading} of run_query {fetch}"),
        Placeholder::Result(_) => "a value from results".into(),
        Placeholder::RunId => "invocation_id".into(),
        Placeholder::RunStart(format) => format!("run_started_at as {format}"),
        Placeholder::BatchStart(format) => format!("batch start as {format}"),
        Placeholder::BatchEnd(format) => format!("batch end as {format}"),
        Placeholder::PeriodStart(of_run, format) => {
            format!(
                "the run's {} {:+} as {format}",
                of_run.period, of_run.offset
            )
        }
        Placeholder::Changed { columns, except } if columns.is_empty() => {
            format!("a change in any column but [{}]", except.join(", "))
        }
        Placeholder::Changed { columns, .. } => format!("a change in [{}]", columns.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_becomes_words() {
        let text = format!("select '{}' as run", Placeholder::RunId.marker());
        assert_eq!(readable(&text), "select '{{ invocation_id }}' as run");
    }
}
