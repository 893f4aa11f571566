//! Breaking the lines of our own SQL that long names have made too wide.

use std::mem;
use std::ops::Range;

use super::Syntax;
use super::scan::{Kind, Scanner, Token};

/// The widest line of a script.
pub const WIDEST_LINE: usize = 120;

/// A line reads best if it starts with one of these.
const OPENING_WORDS: &str =
    "and or where from join on having union then when else set select to into returns language";

/// A space between two tokens, which a line break can replace.
struct Gap<'a> {
    at: usize,
    /// How many brackets are open there.
    depth: isize,
    before: &'a Token<'a>,
    after: &'a Token<'a>,
}

impl Gap<'_> {
    /// Whether a clause, an operand or an item of a list starts after it.
    fn is_natural(&self) -> bool {
        self.before.kind == Kind::Comma
            || self.after.text == "||"
            || self.after.is_any(OPENING_WORDS)
    }
}

/// The same tokens, with a break in each line that is wider than `width` and has a place for one.
/// Strings and comments stay whole. It is not for a user's query, where layout can name a column.
pub fn folded(sql: &str, syntax: &Syntax, width: usize) -> String {
    if lines(sql).all(|line| line.trim_ascii_end().len() <= width) {
        return sql.to_owned();
    }
    let Ok(tokens) = Scanner::new(sql, syntax).collect::<Result<Vec<_>, _>>() else {
        return sql.to_owned();
    };

    let gaps = gaps_between(&tokens, sql);
    let mut text = String::with_capacity(sql.len() + width);
    let mut start = 0;
    for line in lines(sql) {
        let end = start + line.trim_end().len();
        let margin = line.len() - line.trim_start_matches(' ').len() + 2;

        let mut from = start;
        let mut room = width;
        while end - from > room
            && let Some(at) = best_break(&gaps, from..end, room, width.saturating_sub(margin))
        {
            text += &sql[from..at];
            text += "\n";
            text += &" ".repeat(margin);
            from = at + 1;
            room = width.saturating_sub(margin);
        }

        start += line.len();
        text += &sql[from..start];
    }
    text
}

/// As `split_inclusive` would give them, but quicker.
fn lines(sql: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', sql.as_bytes()).map(|at| at + 1);
    ends.chain([sql.len()])
        .map(move |end| &sql[mem::replace(&mut start, end)..end])
}

fn gaps_between<'a>(tokens: &'a [Token], sql: &str) -> Vec<Gap<'a>> {
    let mut gaps = Vec::with_capacity(tokens.len());
    let mut depth = 0;
    for (before, after) in tokens.iter().zip(tokens.iter().skip(1)) {
        match before.kind {
            Kind::Open => depth += 1,
            Kind::Close => depth -= 1,
            _ => {}
        }

        // A client acts on a semicolon that ends a line, and a break would join two strings.
        let is_fixed = before.kind == Kind::Semicolon
            || before.kind == Kind::String && after.kind == Kind::String;
        if is_fixed || &sql[before.end()..after.start] != " " {
            continue;
        }

        gaps.push(Gap {
            at: before.end(),
            depth,
            before,
            after,
        });
    }
    gaps
}

/// Where to end a line that has `room`, when the next one has `next_room`.
fn best_break(gaps: &[Gap], line: Range<usize>, room: usize, next_room: usize) -> Option<usize> {
    let first = gaps.partition_point(|gap| gap.at <= line.start);
    let last = gaps.partition_point(|gap| gap.at < line.end);
    let on_line = &gaps[first..last];

    // The best gap is a natural one that is not near the start. After that comes one that makes a
    // second break needless, then the one in the fewest brackets, and then the last.
    let rank = |gap: &&Gap| {
        let suffices = line.end - gap.at - 1 <= next_room;
        let is_late = gap.at - line.start > room / 3;
        (is_late && gap.is_natural(), suffices, -gap.depth, gap.at)
    };
    let fitting = on_line.iter().take_while(|gap| gap.at - line.start <= room);
    fitting
        .max_by_key(rank)
        .or(on_line.first())
        .map(|gap| gap.at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::tests::postgres;

    #[test]
    fn a_wide_line_breaks_before_its_outermost_clause() {
        let sql = "select a\n  from some_table where (b or c)\nlimit 1";

        assert_eq!(folded(sql, postgres(), 40), sql);
        assert_eq!(
            folded(sql, postgres(), 28),
            "select a\n  from some_table\n    where (b or c)\nlimit 1"
        );
    }

    #[test]
    fn strings_names_and_comments_stay_whole() {
        for sql in [
            "'a b c d'",
            "\"a b c d\"",
            "-- a b c d",
            "'a b' 'c d'",
            "a; bcdef",
            "a 'b c d",
        ] {
            assert_eq!(folded(sql, postgres(), 4), sql);
        }
    }

    #[test]
    fn a_token_wider_than_the_line_gets_one_to_itself() {
        assert_eq!(folded("a bcdefgh i", postgres(), 4), "a\n  bcdefgh\n  i");
    }
}
