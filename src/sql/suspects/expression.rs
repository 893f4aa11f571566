//! An expression of a test's query, written again in terms of the relation's own columns.

use super::{Outputs, Reader, Rows, Tokens};
use crate::sql::scan::{self, Kind, Token};

/// What may stand before a bracket in a select list. Any other word may be an aggregate, which
/// makes a row of none, or a function that returns a set.
const OF_ONE_ROW: &str = "\
    in not and or between when then else case any all like ilike from decimal numeric varchar char \
    abs cast ceil char_length coalesce concat concat_ws date date_part date_trunc extract floor \
    greatest least left length lower ltrim md5 now nullif regexp_instr replace right round rtrim \
    split_part substr substring to_char trim upper";

/// Words that are values, even where a column has that name.
const VALUES: &str = "\
    null true false current_date current_time current_timestamp localtime localtimestamp current_catalog";

/// Each SELECT may use an output of the one before it many times, so the text could double with each.
const LONGEST: usize = 64 << 10;

#[derive(Debug, Clone)]
pub struct Expression {
    pub sql: String,
    pub form: Form,
}

/// The expressions that a constraint can say something about, with the stored name of their column.
#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    Column(String),
    IsNull(String),
    IsNotNull(String),
    Other,
}

impl Expression {
    pub fn column(&self) -> Option<&str> {
        match &self.form {
            Form::Column(name) => Some(name),
            _ => None,
        }
    }
}

impl Reader<'_> {
    /// As [`Self::expression`], for a select list or a HAVING. An unknown call there may be an aggregate
    /// or return a set, and gives `None`.
    pub(super) fn scalar(&self, tokens: Tokens, rows: &Rows) -> Option<Expression> {
        let is_unknown_call =
            |pair: Tokens| pair[1].text == "(" && pair[0].is_name() && !pair[0].is_any(OF_ONE_ROW);
        if tokens.windows(2).any(is_unknown_call) {
            return None;
        }
        self.expression(tokens, rows)
    }

    /// `None` if it has a subquery, a window, or a name that depends on the FROM clause's aliases.
    pub(super) fn expression(&self, tokens: Tokens, rows: &Rows) -> Option<Expression> {
        let reads_more = |it: &Token| it.kind == Kind::Dot || it.is_any("select values table over");
        if tokens.is_empty() || tokens.iter().any(reads_more) {
            return None;
        }

        match &rows.outputs {
            Outputs::OfRelation => Some(Expression {
                sql: scan::text_of(self.sql, tokens).to_owned(),
                form: self.form_of(tokens).unwrap_or(Form::Other),
            }),
            Outputs::Named(outputs) => Some(Expression {
                sql: self.substituted(tokens, outputs, &rows.aliases)?,
                form: Form::Other,
            }),
            Outputs::Opaque => None,
        }
    }

    /// The stored name of the column that a token would be.
    pub(super) fn column_name(&self, token: &Token) -> Option<String> {
        let name = token.name(self.syntax)?;
        let is_value = scan::is_listed(&name, VALUES)
            || scan::is_listed(&name, self.syntax.scoping.bare_functions);
        (!is_value).then_some(name)
    }

    fn form_of(&self, tokens: Tokens) -> Option<Form> {
        let (first, rest) = tokens.split_first()?;
        let form = match rest {
            [] => Form::Column,
            [is, null] if is.is("is") && null.is("null") => Form::IsNull,
            [is, not, null] if is.is("is") && not.is("not") && null.is("null") => Form::IsNotNull,
            _ => return None,
        };
        self.column_name(first).map(form)
    }

    /// The text with each output's expression in place of its name. Where that name was a keyword
    /// or a type, the engine refuses the result.
    fn substituted(
        &self,
        tokens: Tokens,
        outputs: &[(String, Expression)],
        aliases: &[String],
    ) -> Option<String> {
        let mut sql = String::new();
        let mut copied = tokens[0].start;
        for (at, token) in tokens.iter().enumerate() {
            let is_type = at > 0 && (tokens[at - 1].kind == Kind::Cast || tokens[at - 1].is("as"));
            let is_called = scan::is_called(tokens, at);
            let Some(name) = token.name(self.syntax).filter(|_| !is_type && !is_called) else {
                continue;
            };

            if let Some((_, value)) = outputs.iter().find(|(label, _)| *label == name) {
                sql += &self.sql[copied..token.start];
                sql += &format!("({})", value.sql);
                copied = token.end();
            } else if aliases.contains(&name) {
                return None;
            }
            if sql.len() > LONGEST {
                return None;
            }
        }
        Some(sql + &self.sql[copied..tokens.last()?.end()])
    }
}
