//! Finding the macro, test, snapshot and docs blocks of a file.
//!
//! dbt ignores what lies between blocks, and real files keep invalid Jinja there, so this is not a tokenizer's job.

use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, SourceFile};

const KEYWORDS: [&str; 6] = [
    "macro",
    "test",
    "data_test",
    "materialization",
    "snapshot",
    "docs",
];

#[derive(Debug)]
pub struct Block<'a> {
    pub keyword: &'a str,
    pub name: &'a str,
    /// From the opening tag to the end of the closing one.
    pub whole: Range<usize>,
    pub body: Range<usize>,
}

pub fn find(file: &Arc<SourceFile>) -> Result<Vec<Block<'_>>> {
    let text = file.text.as_str();
    let (mut blocks, mut tags) = (vec![], Tags { text, at: 0 });
    while let Some((start, keyword)) = tags.next(false) {
        if !KEYWORDS.contains(&keyword) {
            continue;
        }
        let name = tags.word();
        let place = file.at(start..tags.at);
        if name.is_empty() {
            return Err(Diagnostic::error(format!("this `{keyword}` block has no name")).at(place));
        }
        tags.skip_tag("%}");
        let (body_start, mut depth) = (tags.at, 1);
        let body_end = loop {
            let unclosed = || {
                Diagnostic::error(format!("`{name}` has no `{{% end{keyword} %}}`"))
                    .at(place.clone())
            };
            let (at, word) = tags.next(true).ok_or_else(unclosed)?;
            tags.skip_tag("%}");
            depth +=
                i32::from(word == keyword) - i32::from(word.strip_prefix("end") == Some(keyword));
            if depth == 0 {
                break at;
            }
        };
        blocks.push(Block {
            keyword,
            name,
            whole: start..tags.at,
            body: body_start..body_end,
        });
    }
    Ok(blocks)
}

struct Tags<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Tags<'a> {
    /// The start and first word of the next `{% ... %}` tag outside comments and raw blocks.
    fn next(&mut self, in_block: bool) -> Option<(usize, &'a str)> {
        loop {
            let start = self.at + self.text[self.at..].find('{')?;
            self.at = start + 1;
            match self.text.as_bytes().get(self.at) {
                Some(b'#') => self.skip_past("#}"),
                Some(b'{') if in_block => self.skip_tag("}}"),
                Some(b'%') => match self.first_word() {
                    "raw" => self.skip_raw(),
                    word => return Some((start, word)),
                },
                _ => {}
            }
        }
    }

    fn first_word(&mut self) -> &'a str {
        self.at += 1 + usize::from(self.text[self.at + 1..].starts_with(['-', '+']));
        self.word()
    }

    fn word(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        let word = &rest[..rest
            .find(|c: char| !c.is_alphanumeric() && c != '_')
            .unwrap_or(rest.len())];
        self.at = self.text.len() - rest.len() + word.len();
        word
    }

    fn skip_past(&mut self, end: &str) {
        self.at = self.text[self.at..]
            .find(end)
            .map_or(self.text.len(), |at| self.at + at + end.len());
    }

    fn skip_raw(&mut self) {
        while let Some(at) = self.text[self.at..].find("{%") {
            self.at += at + 1;
            if self.first_word() == "endraw" {
                return;
            }
        }
        self.at = self.text.len();
    }

    /// Moves past `end`, which does not count inside a string.
    fn skip_tag(&mut self, end: &str) {
        let (bytes, mut quote) = (self.text.as_bytes(), None);
        while self.at < bytes.len() {
            match (quote, bytes[self.at]) {
                (None, _) if bytes[self.at..].starts_with(end.as_bytes()) => {
                    return self.at += end.len();
                }
                (None, byte @ (b'\'' | b'"')) => quote = Some(byte),
                (Some(_), b'\\') => self.at += 1,
                (Some(open), byte) if open == byte => quote = None,
                _ => {}
            }
            self.at += 1;
        }
        self.at = bytes.len();
    }
}
