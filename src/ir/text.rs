//! SQL as typed pieces: ours, the user's, and values that only the run knows.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Enclosure, Placeholder, has_placeholders};
use crate::sql::scan::{Scanner, Token};
use crate::sql::{self, Findings, Spans, Syntax};

/// SQL that the user wrote, with what has been learned about it. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct UserSql(Arc<Learned>);

#[derive(Debug)]
struct Learned {
    text: String,
    syntax: &'static Syntax,
    markers: Vec<Marker>,
    // Most engines never ask for these two, so each is worked out once, when it is first wanted.
    spans: OnceLock<Spans>,
    findings: OnceLock<Findings>,
}

/// The place of a placeholder in the text.
#[derive(Debug)]
struct Marker {
    span: Range<usize>,
    placeholder: Placeholder,
    /// `None` in a comment, where the value is left out.
    enclosure: Option<Enclosure>,
}

/// New text for some tokens of the user's SQL.
#[derive(Debug)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

impl UserSql {
    /// Cuts the placeholders out of rendered text.
    pub fn new(text: String, syntax: &'static Syntax) -> Self {
        Self(Arc::new(Learned {
            markers: find_markers(&text, syntax),
            text,
            syntax,
            spans: OnceLock::new(),
            findings: OnceLock::new(),
        }))
    }

    /// A statement that has been scanned already, whose tokens it keeps.
    pub fn of_statement(statement: &sql::Statement, syntax: &'static Syntax) -> Self {
        let sql = Self::new(statement.text.to_owned(), syntax);
        let offset = statement.tokens.first().map_or(0, |first| first.start);
        sql.0
            .spans
            .get_or_init(|| Spans::new(&statement.tokens, offset));
        sql
    }

    /// The text, with a marker for each placeholder.
    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// Whether it has no placeholders.
    pub fn is_fixed(&self) -> bool {
        self.0.markers.is_empty()
    }

    /// Whether this part of the text has no placeholders.
    pub fn is_fixed_at(&self, span: &Range<usize>) -> bool {
        !self
            .0
            .markers
            .iter()
            .any(|marker| span.contains(&marker.span.start))
    }

    /// Whether a fetched value stands outside all quotes, where it may be any SQL at all.
    pub fn has_loose_value(&self) -> bool {
        self.0.markers.iter().any(|marker| {
            matches!(marker.placeholder, Placeholder::Fetched { .. })
                && marker.enclosure == Some(Enclosure::Nothing)
        })
    }

    pub fn findings(&self) -> &Findings {
        self.0
            .findings
            .get_or_init(|| Findings::of(self.as_str(), self.0.syntax))
    }

    pub fn tokens(&self) -> Vec<Token<'_>> {
        self.spans().tokens(self.as_str())
    }

    pub(super) fn as_statement(&self) -> sql::Statement<'_> {
        self.spans().statement(self.as_str(), self.0.syntax)
    }

    fn spans(&self) -> &Spans {
        self.0.spans.get_or_init(|| {
            let tokens: Vec<Token> = Scanner::new(self.as_str(), self.0.syntax)
                .flatten()
                .collect();
            Spans::new(&tokens, 0)
        })
    }
}

impl PartialEq for UserSql {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

fn find_markers(text: &str, syntax: &Syntax) -> Vec<Marker> {
    if !has_placeholders(text) {
        return vec![];
    }

    let mut markers = vec![];
    let mut tokens = Scanner::new(text, syntax).flatten().peekable();
    for (span, placeholder) in Placeholder::all_in(text) {
        while tokens.next_if(|token| token.end() <= span.start).is_some() {}
        let around = tokens.peek().filter(|token| token.start <= span.start);
        markers.push(Marker {
            enclosure: around.map(|token| Enclosure::of(token, syntax)),
            span,
            placeholder,
        });
    }
    markers
}

/// SQL that a dialect has put together.
#[derive(Debug, Clone, Default)]
pub struct Sql(Vec<Piece>);

#[derive(Debug, Clone)]
pub enum Piece {
    Ours(String),
    Theirs(UserSql),
    Value(Placeholder, Enclosure),
}

/// A part of SQL as a script holds it: all the text up to the next value, or that value.
#[derive(Debug, PartialEq)]
pub enum Segment {
    Text(String),
    Value(Placeholder, Enclosure),
}

impl Sql {
    /// A text that is no SQL, with its placeholders cut out.
    pub fn of_line(line: &str) -> Self {
        let mut pieces = vec![];
        let mut start = 0;
        for (span, placeholder) in Placeholder::all_in(line) {
            pieces.push(Piece::Ours(line[start..span.start].into()));
            pieces.push(Piece::Value(placeholder, Enclosure::Nothing));
            start = span.end;
        }
        pieces.push(Piece::Ours(line[start..].into()));
        Self(pieces)
    }

    /// This SQL followed by more.
    #[must_use]
    pub fn then(mut self, more: impl Into<Sql>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// This SQL between two texts of ours.
    #[must_use]
    pub fn between(self, head: &str, tail: &str) -> Self {
        Self::from(head).then(self).then(tail)
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    /// The pieces that the user wrote.
    pub fn theirs(&self) -> impl Iterator<Item = &UserSql> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Theirs(sql) => Some(sql),
            _ => None,
        })
    }

    /// The whole text, if the compile knows it.
    pub fn fixed(&self) -> Option<String> {
        let mut text = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Ours(ours) => text.push_str(ours),
                Piece::Theirs(sql) if sql.is_fixed() => text.push_str(sql.as_str()),
                Piece::Theirs(_) | Piece::Value(..) => return None,
            }
        }
        Some(text)
    }

    /// The SQL cut at its values. The first and the last segment are texts.
    pub fn segments(&self) -> Vec<Segment> {
        self.edited_segments(|_| vec![])
    }

    /// As [`Sql::segments`], with edits to each piece of the user's. An edit that overlaps a
    /// placeholder or an earlier edit is left out.
    pub fn edited_segments(&self, edits: impl Fn(&UserSql) -> Vec<Edit>) -> Vec<Segment> {
        let mut cutter = Cutter::default();
        for piece in &self.0 {
            match piece {
                Piece::Ours(text) => cutter.text.push_str(text),
                Piece::Theirs(sql) => cutter.push_theirs(sql, edits(sql)),
                Piece::Value(placeholder, enclosure) => cutter.cut(placeholder, Some(*enclosure)),
            }
        }
        cutter.segments.push(Segment::Text(cutter.text));
        cutter.segments
    }
}

#[derive(Default)]
struct Cutter {
    segments: Vec<Segment>,
    /// The text since the last cut.
    text: String,
}

impl Cutter {
    fn cut(&mut self, placeholder: &Placeholder, enclosure: Option<Enclosure>) {
        self.segments
            .push(Segment::Text(std::mem::take(&mut self.text)));
        if let Some(enclosure) = enclosure {
            self.segments
                .push(Segment::Value(placeholder.clone(), enclosure));
        }
    }

    fn push_theirs(&mut self, sql: &UserSql, mut edits: Vec<Edit>) {
        edits.sort_by_key(|edit| edit.span.start);
        let text = sql.as_str();

        let mut start = 0;
        for marker in &sql.0.markers {
            self.push_edited(text, start..marker.span.start, &edits);
            self.cut(&marker.placeholder, marker.enclosure);
            start = marker.span.end;
        }
        self.push_edited(text, start..text.len(), &edits);
    }

    fn push_edited(&mut self, text: &str, range: Range<usize>, edits: &[Edit]) {
        let mut copied = range.start;
        for edit in edits {
            if edit.span.start >= copied && edit.span.end <= range.end {
                self.text.push_str(&text[copied..edit.span.start]);
                self.text.push_str(&edit.text);
                copied = edit.span.end;
            }
        }
        self.text.push_str(&text[copied..range.end]);
    }
}

/// The text with a marker for each value, as a template would have rendered it.
impl fmt::Display for Sql {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for piece in &self.0 {
            match piece {
                Piece::Ours(text) => f.write_str(text)?,
                Piece::Theirs(sql) => f.write_str(sql.as_str())?,
                Piece::Value(placeholder, _) => f.write_str(&placeholder.marker())?,
            }
        }
        Ok(())
    }
}

impl From<Piece> for Sql {
    fn from(piece: Piece) -> Self {
        Self(vec![piece])
    }
}

impl From<String> for Sql {
    fn from(ours: String) -> Self {
        Piece::Ours(ours).into()
    }
}

impl From<&str> for Sql {
    fn from(ours: &str) -> Self {
        ours.to_owned().into()
    }
}

impl From<&UserSql> for Sql {
    fn from(theirs: &UserSql) -> Self {
        Piece::Theirs(theirs.clone()).into()
    }
}
