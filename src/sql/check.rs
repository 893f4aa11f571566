//! What is certain about SQL text: that it is one whole query, or where its statements end.

use super::scan::{self, Kind, Token};
use super::{Fault, Syntax};
use crate::limits;

/// Exactly one query, with every quote, comment and bracket closed.
#[derive(Debug)]
pub struct CheckedQuery<'a> {
    pub(super) sql: &'a str,
    pub(super) tokens: Vec<Token<'a>>,
    pub(super) syntax: &'a Syntax,
    end: usize,
}

impl<'a> CheckedQuery<'a> {
    pub fn new(sql: &'a str, syntax: &'a Syntax) -> Result<Self, Fault> {
        let mut tokens = scan::scan(sql, syntax)?;
        let length = tokens
            .iter()
            .position(|token| token.kind == Kind::Semicolon)
            .unwrap_or(tokens.len());
        if let Some(second) = tokens[length..]
            .iter()
            .find(|token| token.kind != Kind::Semicolon)
        {
            return Err(Fault::new(
                "a second statement starts here, but this must be exactly one query",
                second.span(),
            ));
        }
        let end = tokens
            .get(length)
            .map_or(sql.len(), |semicolon| semicolon.start);
        tokens.truncate(length);
        check_brackets(&tokens)?;
        let Some(first) = tokens.first() else {
            return Err(Fault::new("there is no query here", 0..0));
        };
        if first.text != "(" && !first.is_any("select with values table from pivot unpivot") {
            return Err(Fault::new(
                format!("expected a query, found `{}`", first.text),
                first.span(),
            ));
        }
        match first_write(&tokens) {
            Some(write) => Err(Fault::new(
                "this statement changes data, but a query may only read",
                write.span(),
            )),
            None => Ok(Self {
                sql,
                tokens,
                syntax,
                end,
            }),
        }
    }

    /// The query without a closing semicolon, and without the blank lines around it.
    pub fn text(&self) -> &'a str {
        let text = self.sql[..self.end].trim_ascii_end();
        let blank = text.len() - text.trim_ascii_start().len();
        &text[text[..blank].rfind('\n').map_or(blank, |at| at + 1)..]
    }

    /// Two neighbours that no query can hold, such as a comma before FROM.
    pub(super) fn impossible_pair(&self) -> Option<Fault> {
        const CLAUSES: &str =
            "from where group having order limit union intersect except then else end";
        self.tokens.iter().enumerate().find_map(|(at, token)| {
            let named = at > 0
                && (self.tokens[at - 1].kind == Kind::Dot
                    || self.tokens[at - 1].is_any("as using"));
            let wants_more = match token.kind {
                Kind::Comma => !self.syntax.trailing_commas,
                Kind::Operator => {
                    matches!(
                        token.text,
                        "=" | "<" | ">" | "<=" | ">=" | "<>" | "!=" | "+" | "-" | "/" | "||"
                    )
                }
                _ => token.is_any("and or where when then else on"),
            };
            let next = self.tokens.get(at + 1);
            let ends = next.is_none_or(|next| {
                next.text == ")" || next.kind == Kind::Comma || next.is_any(CLAUSES)
            });
            // A keyword may be a column's label, so one that ends a select list proves nothing.
            let label =
                token.is_any("and or when then else") && next.is_some_and(|next| next.is("from"));
            let found = next.map_or("the end of the query".to_owned(), |next| {
                format!("`{}`", next.text)
            });
            (wants_more && !named && ends && !label).then(|| {
                Fault::new(
                    format!("something is missing between `{}` and {found}", token.text),
                    token.span(),
                )
            })
        })
    }
}

/// An INSERT, UPDATE, DELETE or MERGE that a WITH clause holds or leads to.
fn first_write<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t Token<'a>> {
    tokens.windows(3).enumerate().find_map(|(at, three)| {
        let opens_body = three[0].text == "(" && at > 0 && tokens[at - 1].is_any("as materialized");
        let writes = (three[1].is("insert") || three[1].is("merge")) && three[2].is("into")
            || opens_body && three[1].is_any("update delete");
        writes.then_some(&three[1])
    })
}

fn check_brackets(tokens: &[Token]) -> Result<(), Fault> {
    let mut open: Vec<&Token> = vec![];
    for token in tokens {
        match token.kind {
            Kind::Open if open.len() == limits::SQL_NESTING => {
                return Err(Fault::new(
                    format!("brackets nest more than {} deep", limits::SQL_NESTING),
                    token.span(),
                ));
            }
            Kind::Open => open.push(token),
            Kind::Close
                if !matches!(
                    (open.pop().map(|o| o.text), token.text),
                    (Some("("), ")") | (Some("["), "]") | (Some("{"), "}")
                ) =>
            {
                return Err(Fault::new(
                    format!("this `{}` closes nothing", token.text),
                    token.span(),
                ));
            }
            _ => {}
        }
    }
    open.pop().map_or(Ok(()), |token| {
        Err(Fault::new(
            format!("this `{}` is never closed", token.text),
            token.span(),
        ))
    })
}

/// One statement of a hook, without its semicolon.
#[derive(Debug)]
pub struct Statement<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
    pub(super) syntax: &'a Syntax,
}

impl Statement<'_> {
    pub fn starts_with_any(&self, words: &str) -> bool {
        self.tokens[0].is_any(words)
    }

    pub fn has(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.is(word))
    }

    /// The name in `SET name ...`, as written.
    pub fn setting(&self) -> Option<&str> {
        let rest = &self.tokens[1 + usize::from(
            self.tokens
                .get(1)
                .is_some_and(|token| token.is_any("session local")),
        )..];
        (self.starts_with_any("set") && rest.first()?.kind == Kind::Word)
            .then(|| self.dotted_name(rest))
    }

    /// The kind and the name in `CREATE TEMPORARY TABLE name ...`, as written.
    pub fn temporary_object(&self) -> Option<(&str, &str)> {
        let at = self
            .tokens
            .iter()
            .take(4)
            .position(|token| token.is_any("temp temporary"))
            .filter(|_| self.starts_with_any("create"))?;
        let skipped = self
            .tokens
            .get(at + 2..)?
            .iter()
            .take_while(|token| token.is_any("if not exists"))
            .count();
        Some((
            self.tokens[at + 1].text,
            self.dotted_name(&self.tokens[at + 2 + skipped..]),
        ))
    }

    fn dotted_name(&self, tokens: &[Token]) -> &str {
        let length = 1 + 2 * tokens
            .chunks_exact(2)
            .take_while(|two| two[1].kind == Kind::Dot)
            .count();
        let (offset, name) = (self.tokens[0].start, &tokens[..length.min(tokens.len())]);
        name.first().zip(name.last()).map_or("", |(first, last)| {
            &self.text[first.start - offset..last.end() - offset]
        })
    }

    /// Whether its syntax tree shows that it only returns rows.
    pub fn only_reads(&self) -> bool {
        CheckedQuery::new(self.text, self.syntax)
            .is_ok_and(|query| query.form().is_some_and(|form| form.only_reads))
    }
}

/// The statements of `sql`. The body of a routine or trigger stays whole.
pub fn statements<'a>(sql: &'a str, syntax: &'a Syntax) -> Result<Vec<Statement<'a>>, Fault> {
    let tokens = scan::scan(sql, syntax)?;
    check_brackets(&tokens)?;
    let (mut found, mut start, mut blocks, mut routine) = (vec![], 0, 0usize, false);
    let mut keep = |tokens: &[Token<'a>]| {
        if !tokens.is_empty() {
            found.push(Statement {
                text: scan::text_of(sql, tokens),
                tokens: tokens.to_vec(),
                syntax,
            });
        }
    };
    for (at, token) in scan::outermost(&tokens) {
        routine |= tokens[start].is("create") && token.is_any("function procedure trigger");
        if routine && token.is_any("begin case") && !tokens[at - 1].is("end") {
            blocks += 1;
        } else if routine
            && token.is("end")
            && !tokens
                .get(at + 1)
                .is_some_and(|next| next.is_any("if loop while repeat"))
        {
            blocks = blocks.saturating_sub(1);
        } else if token.kind == Kind::Semicolon && blocks == 0 {
            keep(&tokens[start..at]);
            (start, routine) = (at + 1, false);
        }
    }
    keep(&tokens[start..]);
    Ok(found)
}
