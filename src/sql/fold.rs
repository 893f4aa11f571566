//! Breaking the lines of our own SQL that long names have made too wide.

use std::ops::Range;

use super::Syntax;
use super::scan::{Kind, Scanner, Token};

/// The widest line of a script.
pub const WIDEST_LINE: usize = 120;

/// A line reads best if it starts with one of these.
const OPENING_WORDS: &str =
    "and or where from join on having union then when else set select to into returns language";

/// A space between two tokens, which a line break can replace.
struct Gap {
    at: usize,
    /// How many brackets are open there.
    depth: isize,
    /// A clause, an operand or an item of a list starts after it.
    is_natural: bool,
}

/// The same tokens, with a break in each line that is wider than `width` and has a place for one.
/// Strings and comments stay whole. It is not for a user's query, where layout can name a column.
pub fn folded(sql: &str, syntax: &Syntax, width: usize) -> String {
    if sql.lines().all(|line| line.len() <= width) {
        return sql.to_owned();
    }
    let Ok(tokens) = Scanner::new(sql, syntax).collect::<Result<Vec<_>, _>>() else {
        return sql.to_owned();
    };

    let gaps = gaps_between(&tokens, sql);
    let mut text = String::new();
    let mut start = 0;
    for line in sql.split_inclusive('\n') {
        let end = start + line.trim_end().len();
        let margin = " ".repeat(line.len() - line.trim_start_matches(' ').len() + 2);

        let mut from = start;
        let mut room = width;
        while end - from > room
            && let Some(at) = best_break(&gaps, from..end, room, width.saturating_sub(margin.len()))
        {
            text += &sql[from..at];
            text += "\n";
            text += &margin;
            from = at + 1;
            room = width.saturating_sub(margin.len());
        }

        start += line.len();
        text += &sql[from..start];
    }
    text
}

fn gaps_between(tokens: &[Token], sql: &str) -> Vec<Gap> {
    let mut gaps = vec![];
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

        let is_natural =
            before.kind == Kind::Comma || after.text == "||" || after.is_any(OPENING_WORDS);
        gaps.push(Gap {
            at: before.end(),
            depth,
            is_natural,
        });
    }
    gaps
}

/// Where to end a line that has `room`, when the next one has `next_room`.
fn best_break(gaps: &[Gap], line: Range<usize>, room: usize, next_room: usize) -> Option<usize> {
    let first = gaps.partition_point(|gap| gap.at <= line.start);
    let last = gaps.partition_point(|gap| gap.at < line.end);
    let on_line = &gaps[first..last];

    // One break is better than two. Of those that need a second, a late one leaves the least.
    let rank = |gap: &&Gap| {
        let suffices = line.end - gap.at - 1 <= next_room;
        let is_late = gap.at - line.start > room / 3;
        (gap.is_natural && is_late, suffices, -gap.depth, gap.at)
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
