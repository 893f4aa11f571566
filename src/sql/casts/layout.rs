//! Where the values, types and select items of a query begin and end, judged by its tokens.

use std::ops::Range;

use crate::sql::scan::{self, Kind, Token};

/// Words that a bracket may follow without being their argument list.
const NOT_FUNCTIONS: &str = "\
    select distinct all and or not when then else case on by where having between like ilike \
    from in for zone limit offset set is as values join using escape regexp glob div mod";

/// Words that start a select list, or a clause after it.
const CLAUSE_STARTS: &str = "select from where group order union";

/// What one pass over the tokens found, so that no cast has to search for it again.
pub(super) struct Layout<'a> {
    tokens: &'a [Token<'a>],
    /// For each closing bracket or END, the index of its opening bracket or CASE.
    openers: Vec<Option<usize>>,
    /// For each token, whether it is in a select list, outside any bracket or CASE of that list.
    in_select_list: Vec<bool>,
}

/// A bracket or a CASE that is still open.
struct Group {
    start: usize,
    is_case: bool,
    /// Whether the group itself stands in a select list.
    in_select_list: bool,
}

impl<'a> Layout<'a> {
    pub fn of(tokens: &'a [Token<'a>]) -> Self {
        let mut layout = Self {
            tokens,
            openers: vec![None; tokens.len()],
            in_select_list: vec![false; tokens.len()],
        };
        let mut open: Vec<Group> = vec![];
        let mut in_select_list = false;

        for (at, token) in tokens.iter().enumerate() {
            layout.in_select_list[at] = in_select_list;

            // After a dot, a keyword is only a name.
            let previous = tokens[..at].last();
            if previous.is_some_and(|previous| previous.kind == Kind::Dot) {
                continue;
            }

            if token.kind == Kind::Open || token.is("case") {
                open.push(Group {
                    start: at,
                    is_case: token.is("case"),
                    in_select_list,
                });
                in_select_list = false;
            } else if let Some(group) = close_group(&mut open, token) {
                layout.openers[at] = Some(group.start);
                in_select_list = group.in_select_list;
            } else if token.is_any(CLAUSE_STARTS) {
                // IS DISTINCT FROM and WITHIN GROUP are parts of an expression.
                if !previous.is_some_and(|previous| previous.is_any("distinct within")) {
                    in_select_list = token.is("select");
                }
            }
        }
        layout
    }

    /// Whether these tokens are one whole item of a select list, with no alias.
    pub fn is_select_item(&self, item: Range<usize>) -> bool {
        let begins = self.tokens[..item.start].last().is_some_and(|previous| {
            previous.kind == Kind::Comma || previous.is_any("select distinct all")
        });
        let ends = self
            .tokens
            .get(item.end)
            .is_none_or(|next| matches!(next.kind, Kind::Comma | Kind::Close) || next.is("from"));
        self.in_select_list[item.start] && begins && ends
    }

    /// The index of the first token of the value that ends just before `end`.
    ///
    /// `::` binds more tightly than any operator, so this walks back over one term only: a literal,
    /// a CASE, a bracketed group, or a name with its arguments, subscripts and window.
    /// <https://www.postgresql.org/docs/current/sql-syntax-lexical.html#SQL-PRECEDENCE>
    pub fn value_start(&self, end: usize) -> Option<usize> {
        let mut at = end.checked_sub(1)?;
        loop {
            let previous = self.tokens[..at].last();
            at = match (self.tokens[at].kind, self.openers[at]) {
                (Kind::Word, Some(case)) => return Some(case),
                (Kind::Number, _) => return Some(at),
                (Kind::String, _) => {
                    let has_type =
                        previous.is_some_and(|word| word.is_any("interval date timestamp time"));
                    return Some(if has_type { at - 1 } else { at });
                }

                (Kind::Close, Some(open)) => match self.distance_to_owner(open) {
                    Some(distance) => open.checked_sub(distance)?,
                    None => return Some(open),
                },
                (Kind::Word | Kind::QuotedName, _) => {
                    if !previous.is_some_and(|link| link.kind == Kind::Dot || link.is("over")) {
                        return Some(at);
                    }
                    at.checked_sub(2)?
                }
                _ => return None,
            };
        }
    }

    /// How many tokens before this opening bracket the thing that it belongs to ends. It is `None`
    /// for brackets that only group.
    fn distance_to_owner(&self, open: usize) -> Option<usize> {
        let previous = self.tokens[..open].last()?;
        if self.tokens[open].text == "[" {
            Some(1)
        } else if previous.is_any("over filter") {
            Some(2)
        } else if previous.is("group") {
            // The call is followed by the two words WITHIN GROUP.
            Some(3)
        } else if previous.kind == Kind::Word && !previous.is_any(NOT_FUNCTIONS) {
            Some(1)
        } else {
            None
        }
    }

    /// The index just past the type that begins at `start`.
    pub fn type_end(&self, start: usize) -> Option<usize> {
        let tokens = self.tokens;
        if tokens.get(start)?.kind != Kind::Word {
            return None;
        }

        let mut at = start + 1;
        while let Some(token) = tokens.get(at) {
            if token.kind == Kind::Open {
                at = scan::closing(tokens, at) + 1;
            } else if token.kind == Kind::Dot {
                at += 2;
            } else if token.is_any("precision varying") {
                at += 1;
            } else if token.is_any("with without") && scan::is_word_at(tokens, at + 2, "zone") {
                at += 3;
            } else {
                break;
            }
        }

        // A dot with nothing after it leads past the end.
        (at <= tokens.len()).then_some(at)
    }
}

/// Takes the group that `token` closes off the stack, if it closes one.
fn close_group(open: &mut Vec<Group>, token: &Token) -> Option<Group> {
    if token.is("end") {
        return open.pop_if(|group| group.is_case);
    }
    if token.kind != Kind::Close {
        return None;
    }

    // A CASE with no END cannot outlast the brackets around it.
    while open.last()?.is_case {
        open.pop();
    }
    open.pop()
}
