//! A text of the project's, recorded by where it stands in the script, so that a file has it once.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::record::{CARRIAGE_RETURN, short_digest};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The script has the text inside a string, with its quotes and backslashes doubled.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    quoted: bool,
    at: Vec<Piece>,
    /// Of the whole text. It shows that the script was edited by hand.
    sum: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Piece {
    /// An offset in the script and a length, in bytes.
    Span(usize, usize),
    /// Lines that the script has in another form.
    Own(String),
}

impl Excerpt {
    pub(super) fn of(text: &str, body: &str) -> Self {
        let text = text.replace('\r', CARRIAGE_RETURN);
        let mut excerpt = Self {
            quoted: false,
            at: pieces_of(&text, body),
            sum: short_digest(&text),
        };

        if own_bytes(&excerpt.at) > 0 {
            let quoted = pieces_of(&text.replace('\\', "\\\\").replace('\'', "''"), body);
            if own_bytes(&quoted) < own_bytes(&excerpt.at) {
                excerpt.quoted = true;
                excerpt.at = quoted;
            }
        }
        excerpt
    }

    /// `None` if `body` is no longer the script that it was taken from. Only one that
    /// `may_be_edited` is checked for that.
    pub(super) fn text(&self, body: &str, may_be_edited: bool) -> Option<String> {
        let mut text = String::new();
        for piece in &self.at {
            text += match piece {
                Piece::Span(start, length) => body.get(*start..start.checked_add(*length)?)?,
                Piece::Own(own) => own,
            };
        }
        if self.quoted {
            text = text.replace("''", "'").replace("\\\\", "\\");
        }

        if may_be_edited && short_digest(&text) != self.sum {
            return None;
        }
        if text.contains(CARRIAGE_RETURN) {
            text = text.replace(CARRIAGE_RETURN, "\r");
        }
        Some(text)
    }
}

fn pieces_of(text: &str, body: &str) -> Vec<Piece> {
    if let Some(start) = body.find(text) {
        return vec![Piece::Span(start, text.len())];
    }

    let mut starts = FxHashMap::default();
    let mut offset = 0;
    for line in body.split_inclusive('\n') {
        starts.entry(line).or_insert(offset);
        offset += line.len();
    }

    let mut pieces = vec![];
    for line in text.split_inclusive('\n') {
        match (pieces.last_mut(), starts.get(line)) {
            (Some(Piece::Span(start, length)), _) if body[*start + *length..].starts_with(line) => {
                *length += line.len();
            }
            (_, Some(&start)) => pieces.push(Piece::Span(start, line.len())),
            (Some(Piece::Own(own)), None) => *own += line,
            (_, None) => pieces.push(Piece::Own(line.to_owned())),
        }
    }
    pieces
}

fn own_bytes(pieces: &[Piece]) -> usize {
    let mut bytes = 0;
    for piece in pieces {
        if let Piece::Own(own) = piece {
            bytes += own.len();
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUERY: &str = "select\n  'é\\', '',\n  a::date\nfrom t";

    #[test]
    fn only_what_the_script_lacks_is_stored() {
        for (body, stored) in [
            ("as\nselect\n  'é\\', '',\n  a::date\nfrom t;", 0),
            ("'select\n  ''é\\\\'', '''',\n  a::date\nfrom t'", 0),
            ("as\nselect\n  'é\\', '',\n  date(a)\nfrom t\n", 16),
            ("", QUERY.len()),
        ] {
            let excerpt = Excerpt::of(QUERY, body);
            assert_eq!(own_bytes(&excerpt.at), stored, "{body}");
            assert_eq!(excerpt.text(body, true).unwrap(), QUERY);
        }
    }

    #[test]
    fn an_edited_script_gives_no_text() {
        let excerpt = Excerpt::of("select 1", "as select 1;");

        assert_eq!(excerpt.text("as select 2;", true), None);
        assert_eq!(excerpt.text("as", true), None);
    }
}
