//! Finding the macro, test, snapshot and docs blocks of a file.
//!
//! dbt ignores what lies between blocks, and real files keep invalid Jinja there. A tokenizer would
//! refuse such a file, so the tags are found by hand.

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

/// The outermost blocks of a file, in order.
pub fn find(file: &Arc<SourceFile>) -> Result<Vec<Block<'_>>> {
    let mut scanner = Scanner {
        text: &file.text,
        at: 0,
    };
    let mut blocks = vec![];
    while let Some(Tag { start, keyword }) = scanner.next_tag(Region::BetweenBlocks) {
        if !KEYWORDS.contains(&keyword) {
            continue;
        }
        let name = scanner.word();
        let place = file.at(start..scanner.at);
        if name.is_empty() {
            return Err(Diagnostic::error(format!("this `{keyword}` block has no name")).at(place));
        }

        scanner.skip_tag("%}");
        let body_start = scanner.at;
        let Some(body_end) = scanner.skip_body(keyword) else {
            let message = format!("`{name}` has no `{{% end{keyword} %}}`");
            return Err(Diagnostic::error(message).at(place));
        };
        blocks.push(Block {
            keyword,
            name,
            whole: start..scanner.at,
            body: body_start..body_end,
        });
    }
    Ok(blocks)
}

/// The beginning of a `{% ... %}` tag.
struct Tag<'a> {
    start: usize,
    keyword: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum Region {
    /// Here `{{` means nothing, and need not be closed.
    BetweenBlocks,
    InBlock,
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    /// Moves past the keyword of the next tag that is outside comments and raw blocks.
    fn next_tag(&mut self, region: Region) -> Option<Tag<'a>> {
        loop {
            let start = self.at + self.text[self.at..].find('{')?;
            self.at = start + 1;
            match self.text.as_bytes().get(self.at) {
                Some(b'#') => self.skip_past("#}"),
                Some(b'{') if region == Region::InBlock => self.skip_tag("}}"),
                Some(b'%') => match self.keyword() {
                    "raw" => self.skip_raw(),
                    keyword => return Some(Tag { start, keyword }),
                },
                _ => {}
            }
        }
    }

    /// Moves past the tag that closes the current block, and gives the start of that tag.
    fn skip_body(&mut self, keyword: &str) -> Option<usize> {
        let mut depth = 1;
        loop {
            let tag = self.next_tag(Region::InBlock)?;
            self.skip_tag("%}");
            if tag.keyword == keyword {
                depth += 1;
            } else if tag.keyword.strip_prefix("end") == Some(keyword) {
                depth -= 1;
            }
            if depth == 0 {
                return Some(tag.start);
            }
        }
    }

    /// Reads a tag's first word, starting at the `%` of its opening delimiter.
    fn keyword(&mut self) -> &'a str {
        self.at += 1;
        if self.text[self.at..].starts_with(['-', '+']) {
            self.at += 1;
        }
        self.word()
    }

    fn word(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        let length = rest.find(ends_word).unwrap_or(rest.len());
        self.at = self.text.len() - rest.len() + length;
        &rest[..length]
    }

    fn skip_past(&mut self, end: &str) {
        self.at = self.text[self.at..]
            .find(end)
            .map_or(self.text.len(), |at| self.at + at + end.len());
    }

    fn skip_raw(&mut self) {
        while let Some(at) = self.text[self.at..].find("{%") {
            self.at += at + 1;
            if self.keyword() == "endraw" {
                return;
            }
        }
        self.at = self.text.len();
    }

    /// Moves past `end`, which does not count inside a string.
    fn skip_tag(&mut self, end: &str) {
        let bytes = self.text.as_bytes();
        let mut quote = None;
        while self.at < bytes.len() {
            match (quote, bytes[self.at]) {
                (None, _) if bytes[self.at..].starts_with(end.as_bytes()) => {
                    self.at += end.len();
                    return;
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

pub(super) fn ends_word(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_ends_at_its_own_closing_tag() {
        let body = "{% macro b() %}{% endmacro %}{% raw %}{% endmacro %}{% endraw %}";
        let text = format!("x {{%- macro a() %}}{body}{{% endmacro %}} y");
        let file = SourceFile::new("macros.sql", text);

        let blocks = find(&file).unwrap();
        assert_eq!(blocks.len(), 1);
        assert_eq!(blocks[0].name, "a");
        assert_eq!(&file.text[blocks[0].body.clone()], body);
    }

    #[test]
    fn an_unclosed_block_is_named() {
        let file = SourceFile::new("docs.md", "{% docs orders %}{# {% enddocs %} #}");
        assert_eq!(
            find(&file).unwrap_err().message,
            "`orders` has no `{% enddocs %}`"
        );
    }
}
