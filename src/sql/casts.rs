//! Rewriting `x::type` for engines that lack it.

use std::ops::Range;

use super::scan::{self, Kind, Token};
use super::{Fault, Syntax, types};
use crate::limits;

/// An engine's form of a cast, from the operand, the type's standard name and its size. `None` if it has no safe one.
pub type CastForm = fn(operand: &str, data_type: &str, size: &str) -> Option<String>;

/// Words that a bracket may follow without being their argument list.
const NOT_FUNCTIONS: &str = "select distinct all and or not when then else case on by where having between like ilike \
                             from in for zone limit offset set is as values join using escape regexp glob div mod";

pub fn rewrite(sql: &str, syntax: &Syntax, form: CastForm) -> Result<String, Fault> {
    if !sql.contains("::") {
        return Ok(sql.to_owned());
    }
    let tokens = scan::scan(sql, syntax)?;
    let Layout {
        opener,
        in_select_list,
    } = Layout::of(&tokens);
    // The outermost casts so far: the tokens that each covers, and its new text.
    let mut done: Vec<(Range<usize>, String)> = vec![];
    let mut written = 0;
    for (at, token) in tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| token.kind == Kind::Cast)
    {
        let end = type_end(&tokens, at + 1)
            .ok_or_else(|| Fault::new("a type must follow `::`", token.span()))?;
        let start = match done.last() {
            Some((earlier, _)) if earlier.end == at => Some(earlier.start),
            Some((earlier, _)) if earlier.end > at => None,
            _ => operand_start(&tokens, &opener, at),
        };
        let start = start.filter(|start| {
            !done
                .iter()
                .rev()
                .take_while(|(d, _)| d.end > *start)
                .any(|(d, _)| d.start < *start)
        });
        let start =
            start.ok_or_else(|| Fault::new("a value must stand before `::`", token.span()))?;
        let inner = done.split_off(done.partition_point(|(earlier, _)| earlier.start < start));
        let operand = spliced(
            sql,
            &tokens,
            tokens[start].start..tokens[at - 1].end(),
            &inner,
        );

        let span = tokens[at + 1].start..tokens[end - 1].end();
        let lower = sql[span.clone()]
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .to_ascii_lowercase();
        let (name, size) = types::parts(&lower);
        let message = || {
            format!(
                "this engine has no `::`, and no cast to `{lower}` that is sure to give the same value"
            )
        };
        let mut text = form(&operand, types::standard_name(&name), size)
            .ok_or_else(|| Fault::new(message(), span))?;
        let is_sum = |at: usize| {
            tokens
                .get(at)
                .is_some_and(|token| matches!(token.text, "+" | "-"))
        };
        let adds_interval = tokens.get(end + 1).is_some_and(|next| next.is("interval"));
        if (name == "date" || name.starts_with("timestamp"))
            && (is_sum(end) && !adds_interval || is_sum(start.wrapping_sub(1)))
        {
            let message = "this engine has no `::`, and would not add or subtract a date as a date; use dbt.dateadd or dbt.datediff";
            return Err(Fault::new(message, token.span()));
        }
        written += text.len();
        if written > limits::RENDERED_BYTES {
            return Err(Fault::new(
                "these casts nest too deeply to rewrite",
                token.span(),
            ));
        }
        // `day::date` as a whole select item is named `day`.
        let path: Vec<&Token> = tokens[start..end]
            .iter()
            .take_while(|token| token.kind != Kind::Cast)
            .collect();
        let plain = path.iter().all(|token| {
            matches!(token.kind, Kind::Word | Kind::QuotedName | Kind::Dot)
                && !token.is_any("case null true false current_date current_time current_timestamp")
        });
        let begins_item = start > 0
            && (tokens[start - 1].kind == Kind::Comma
                || tokens[start - 1].is_any("select distinct all"));
        let ends_item = tokens
            .get(end)
            .is_none_or(|next| matches!(next.kind, Kind::Comma | Kind::Close) || next.is("from"));
        if let Some(column) = path
            .last()
            .filter(|_| plain && in_select_list[start] && begins_item && ends_item)
        {
            text = format!("{text} as {}", column.text);
        }
        done.push((start..end, text));
    }
    Ok(spliced(sql, &tokens, 0..sql.len(), &done))
}

/// The text of `range`, with the casts inside it replaced.
fn spliced(
    sql: &str,
    tokens: &[Token],
    range: Range<usize>,
    casts: &[(Range<usize>, String)],
) -> String {
    let (mut text, mut at) = (String::new(), range.start);
    for (covered, replacement) in casts {
        text.push_str(&sql[at..tokens[covered.start].start]);
        text.extend(text.ends_with(|c: char| c.is_alphanumeric()).then_some(' '));
        text.push_str(replacement);
        at = tokens[covered.end - 1].end();
    }
    text + &sql[at..range.end]
}

struct Layout {
    /// For a closing bracket or an END, the index of its bracket or CASE.
    opener: Vec<Option<usize>>,
    in_select_list: Vec<bool>,
}

impl Layout {
    fn of(tokens: &[Token]) -> Self {
        let mut layout = Self {
            opener: vec![None; tokens.len()],
            in_select_list: vec![false; tokens.len()],
        };
        let (mut open, mut listing) = (Vec::<(usize, bool)>::new(), false);
        for (at, token) in tokens.iter().enumerate() {
            layout.in_select_list[at] = listing;
            let previous = at.checked_sub(1).map(|before| tokens[before]);
            if previous.is_some_and(|previous| previous.kind == Kind::Dot) {
                continue;
            }
            // A CASE with no END cannot outlast its brackets.
            while token.kind == Kind::Close
                && open
                    .pop_if(|(start, _)| tokens[*start].is("case"))
                    .is_some()
            {}
            let in_case = open
                .last()
                .is_some_and(|(start, _)| tokens[*start].is("case"));
            if token.kind == Kind::Open || token.is("case") {
                open.push((at, std::mem::take(&mut listing)));
            } else if (token.kind == Kind::Close || in_case && token.is("end"))
                && let Some((start, outer)) = open.pop()
            {
                (layout.opener[at], listing) = (Some(start), outer);
            } else if token.is_any("select from where group order union")
                && !previous.is_some_and(|p| p.is_any("distinct within"))
            {
                listing = token.is("select");
            }
        }
        layout
    }
}

/// The index of the first token of the value that ends just before `end`.
fn operand_start(tokens: &[Token], opener: &[Option<usize>], end: usize) -> Option<usize> {
    let mut at = end.checked_sub(1)?;
    let before = |at: usize, back: usize| at.checked_sub(back).map(|index| tokens[index]);
    loop {
        match (tokens[at].kind, opener[at]) {
            (Kind::Word, Some(case)) => return Some(case),
            (Kind::Close, Some(open)) => match before(open, 1) {
                Some(_) if tokens[open].text == "[" => at = open - 1,
                Some(word) if word.is_any("over filter") => at = open.checked_sub(2)?,
                Some(word) if word.is("group") => at = open.checked_sub(3)?,
                Some(word) if word.kind == Kind::Word && !word.is_any(NOT_FUNCTIONS) => {
                    at = open - 1
                }
                _ => return Some(open),
            },
            (Kind::String, _) => {
                return Some(
                    at - usize::from(
                        before(at, 1)
                            .is_some_and(|word| word.is_any("interval date timestamp time")),
                    ),
                );
            }
            (Kind::Number, _) => return Some(at),
            (Kind::Word | Kind::QuotedName, _) => match before(at, 1) {
                Some(previous) if previous.kind == Kind::Dot || previous.is("over") => {
                    at = at.checked_sub(2)?
                }
                _ => return Some(at),
            },
            _ => return None,
        }
    }
}

/// The index just past the type that starts at `start`.
fn type_end(tokens: &[Token], start: usize) -> Option<usize> {
    let mut at = start + usize::from(tokens.get(start)?.kind == Kind::Word);
    while let Some(token) = tokens.get(at).filter(|_| at > start) {
        at = match token.kind {
            Kind::Open => scan::closing(tokens, at) + 1,
            Kind::Dot => at + 2,
            _ if token.is_any("precision varying") => at + 1,
            _ if token.is_any("with without")
                && tokens.get(at + 2).is_some_and(|word| word.is("zone")) =>
            {
                at + 3
            }
            _ => break,
        };
    }
    (at > start && at <= tokens.len()).then_some(at)
}
