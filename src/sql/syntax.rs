//! The ways in which engines differ in how they read SQL.
//!
//! The lexical rules come from these manuals:
//!
//! - <https://www.postgresql.org/docs/current/sql-syntax-lexical.html>
//! - <https://duckdb.org/docs/stable/sql/dialect/keywords_and_identifiers>
//! - <https://www.sqlite.org/lang_keywords.html> and <https://www.sqlite.org/lang_comment.html>
//! - <https://dev.mysql.com/doc/refman/8.4/en/language-structure.html>
//! - <https://trino.io/docs/current/language/reserved.html>

use std::borrow::Cow;

use sqlparser::ast::Ident;

use super::{Scoping, Shapes, Typing};

/// How an engine writes SQL. Each field is one feature, and none stands for an engine.
#[derive(Debug)]
pub struct Syntax {
    /// sqlparser's name for the closest grammar that it has.
    pub grammar: &'static str,

    // Names.
    /// The character that quotes a name.
    pub quote: char,
    /// Bare names fold to lower case and quoted ones are exact. Otherwise case never matters.
    pub folds_to_lower: bool,
    /// `[name]` quotes a name.
    pub bracket_names: bool,
    /// `` `name` `` quotes a name.
    pub backtick_names: bool,
    pub scoping: Scoping,

    // Strings.
    /// `$tag$...$tag$` is a string.
    pub dollar_quotes: bool,
    /// `E'...'` is a string in which `\` escapes.
    pub escape_strings: bool,
    /// Two strings with only a line break between them are one.
    pub continued_strings: bool,
    /// `\` escapes in every string.
    /// <https://dev.mysql.com/doc/refman/8.4/en/string-literals.html>
    pub backslash_escapes: bool,
    /// `"..."` is a string, not a name.
    pub double_quoted_strings: bool,

    // Comments.
    /// `/* /* */ */` is one comment.
    pub nested_comments: bool,
    /// `#` opens a comment.
    pub hash_comments: bool,
    /// `--` opens a comment only before white space, so `1--1` is 2.
    /// <https://dev.mysql.com/doc/refman/8.4/en/ansi-diff-comments.html>
    pub dash_comments_need_space: bool,
    /// A carriage return ends a line's comment, as a line feed does.
    pub return_ends_comment: bool,
    /// The engine runs what `/*! ... */` holds.
    /// <https://dev.mysql.com/doc/refman/8.4/en/comments.html>
    pub executable_comments: bool,

    // Select lists.
    /// A select list may end in a comma.
    pub trailing_commas: bool,
    /// `*` over a USING join puts the shared columns first.
    pub shared_columns_first: bool,
    pub shapes: Shapes,

    // Results.
    /// A statement that changes the database may answer with a row, such as a count.
    pub changes_give_a_row: bool,

    // Types.
    /// Dates and times are stored and compared as text.
    pub times_are_text: bool,
    /// A number becomes text when it is compared with a text column, so that 10 is less than 9.
    /// <https://www.sqlite.org/datatype3.html#type_conversions_prior_to_comparison>
    pub compares_numbers_as_text: bool,
    /// `||` may be OR, which binds less tightly than the parser takes it to.
    pub pipes_may_be_or: bool,
    /// A user's function may return a set of rows in a select list.
    pub has_set_functions: bool,
    /// `min(a, b)` and `max(a, b)` choose among their arguments. Elsewhere they are aggregates that
    /// give a list of `b` values. <https://www.sqlite.org/lang_corefunc.html#max_scalar>
    pub has_scalar_extremes: bool,
    pub typing: &'static dyn Typing,
}

impl Syntax {
    /// The plainest rules, from which each engine lists its departures.
    pub const fn plain(typing: &'static dyn Typing) -> Self {
        Self {
            grammar: "generic",
            quote: '"',
            folds_to_lower: false,
            bracket_names: false,
            backtick_names: false,
            scoping: Scoping::STANDARD,
            dollar_quotes: false,
            escape_strings: false,
            continued_strings: false,
            backslash_escapes: false,
            double_quoted_strings: false,
            nested_comments: false,
            hash_comments: false,
            dash_comments_need_space: false,
            return_ends_comment: false,
            executable_comments: false,
            trailing_commas: false,
            shared_columns_first: true,
            shapes: Shapes::PLAIN,
            changes_give_a_row: false,
            times_are_text: false,
            compares_numbers_as_text: false,
            pipes_may_be_or: false,
            has_set_functions: false,
            has_scalar_extremes: false,
            typing,
        }
    }

    /// The name in quotes, with any quote inside it doubled.
    pub fn quoted(&self, name: &str) -> String {
        let mut text = String::with_capacity(name.len() + 2);
        self.push_quoted(&mut text, name);
        text
    }

    pub(super) fn push_quoted(&self, text: &mut String, name: &str) {
        text.push(self.quote);
        for piece in name.split_inclusive(self.quote) {
            text.push_str(piece);
            if piece.ends_with(self.quote) {
                text.push(self.quote);
            }
        }
        text.push(self.quote);
    }

    /// The name that the engine stores for an identifier.
    pub fn stored(&self, name: &str, quoted: bool) -> String {
        if quoted {
            name.to_owned()
        } else {
            self.stored_bare(name)
        }
    }

    /// The name that the engine stores for an identifier without quotes.
    pub fn stored_bare(&self, name: &str) -> String {
        if self.folds_to_lower {
            name.to_ascii_lowercase()
        } else {
            name.to_owned()
        }
    }

    /// The name that the engine stores for an identifier of the syntax tree.
    pub fn stored_ident(&self, ident: &Ident) -> String {
        self.stored(self.truncated(&ident.value), ident.quote_style.is_some())
    }

    fn truncated<'a>(&self, name: &'a str) -> &'a str {
        &name[..name.floor_char_boundary(self.shapes.longest_name)]
    }

    /// A form that is equal for two stored names exactly when they name the same thing.
    pub fn comparable<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.folds_to_lower {
            self.truncated(name).into()
        } else if self.scoping.folds_unicode && !name.is_ascii() {
            name.to_lowercase().into()
        } else if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            name.to_ascii_lowercase().into()
        } else {
            name.into()
        }
    }

    pub fn same_name(&self, a: &str, b: &str) -> bool {
        if self.folds_to_lower {
            self.truncated(a) == self.truncated(b)
        } else if self.scoping.folds_unicode && !(a.is_ascii() && b.is_ascii()) {
            self.comparable(a) == self.comparable(b)
        } else {
            a.eq_ignore_ascii_case(b)
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::sql::tests::syntax_of;

    #[test]
    fn a_quote_inside_a_name_is_doubled() {
        assert_eq!(syntax_of("postgres").quoted(r#"a"b""#), r#""a""b""""#);
        assert_eq!(syntax_of("mysql").quoted("a`b\""), "`a``b\"`");
    }

    #[test]
    fn letter_case_matters_only_where_bare_names_fold() {
        let folding = syntax_of("postgres");
        assert_eq!(folding.stored("Orders", false), "orders");
        assert_eq!(folding.stored("Orders", true), "Orders");
        assert!(!folding.same_name("Orders", "orders"));

        let preserving = syntax_of("duckdb");
        assert_eq!(preserving.stored("Orders", false), "Orders");
        assert!(preserving.same_name("Orders", "orders"));
    }
}
