//! Expressions for the text of a statement that the script completes as it runs.

use super::MySql;
use crate::dialect::{Dialect, standard};
use crate::sql::{WIDEST_LINE, folded};

/// Stands on both sides of a [`slot`]. No SQL of a project can hold it.
const SLOT_EDGE: char = '\0';

/// The room for a line of a statement, before its quotes are doubled and its slots opened.
const WIDEST_QUOTED: usize = WIDEST_LINE - 10;

/// A statement of ours, in lines that will still fit once it is a string.
pub(super) fn narrowed(statement: &str) -> String {
    folded(statement, MySql.syntax(), WIDEST_QUOTED)
}

/// The place in a statement's text where the value of `expression` goes.
pub(super) fn slot(expression: &str) -> String {
    format!("{SLOT_EDGE}{expression}{SLOT_EDGE}")
}

/// The arguments of a CONCAT that gives the text with each of its slots filled.
pub(super) fn arguments(text: &str) -> Vec<String> {
    let mut arguments = vec![];
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once(SLOT_EDGE)
        && let Some((expression, after)) = opened.split_once(SLOT_EDGE)
    {
        arguments.push(MySql.literal(before));
        arguments.push(expression.to_owned());
        rest = after;
    }
    arguments.push(MySql.literal(rest));
    arguments
}

/// `head` and then the items, with a line break ahead of each that would not fit in `width`.
fn filled(head: &str, items: &[impl AsRef<str>], indent: &str, width: usize) -> String {
    let mut text = head.to_owned();
    for (at, item) in items.iter().enumerate() {
        let item = item.as_ref();
        if at > 0 {
            let used = text.rsplit('\n').next().map_or(0, str::len);
            let needed = item.find('\n').unwrap_or(item.len() + ");".len());
            if used + ", ".len() + needed <= width {
                text.push_str(", ");
            } else {
                text.push_str(",\n");
                text.push_str(indent);
            }
        }
        text.push_str(item);
    }
    text
}

/// A statement that starts with `head` and goes on with a list, in as many lines as that needs.
pub(super) fn listing(head: &str, items: &[impl AsRef<str>]) -> String {
    filled(head, items, "  ", WIDEST_LINE)
}

/// An expression that joins the arguments. It fits on indented lines of its own.
pub(super) fn concat(arguments: &[String]) -> String {
    let arguments: Vec<&String> = arguments.iter().filter(|it| *it != "''").collect();
    match arguments[..] {
        [] => "''".to_owned(),
        [only] => only.clone(),
        _ => filled("concat(", &arguments, "    ", WIDEST_LINE - 2) + ")",
    }
}

/// An expression for `text` followed by the value of `expression`.
pub(super) fn followed_by(text: &str, expression: &str) -> String {
    concat(&[MySql.literal(text), expression.to_owned()])
}

/// The names as a list of strings, in the lower case in which columns are compared.
pub(super) fn lower_case_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let literals: Vec<String> = names
        .into_iter()
        .map(|name| MySql.literal(&name.to_lowercase()))
        .collect();
    standard::filled(literals, ", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_without_slots_is_one_string() {
        assert_eq!(concat(&arguments("select 'a'")), "'select ''a'''");
    }

    #[test]
    fn a_slot_is_not_quoted_with_the_text_around_it() {
        let text = format!("select 'a', {} from t", slot("if(@x, 'b', 'c')"));
        assert_eq!(
            concat(&arguments(&text)),
            "concat('select ''a'', ', if(@x, 'b', 'c'), ' from t')"
        );
    }

    #[test]
    fn a_list_breaks_only_where_its_line_is_full() {
        let long = "x".repeat(WIDEST_LINE - 10);
        assert_eq!(
            listing("drop table ", &["a", &long, "b"]),
            format!("drop table a,\n  {long}, b")
        );
    }

    #[test]
    fn names_are_listed_in_lower_case() {
        assert_eq!(lower_case_list(["Day", "it's"]), "'day', 'it''s'");
    }
}
