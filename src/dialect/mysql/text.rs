//! Expressions for the text of a statement that the script completes as it runs.

use super::MySql;
use crate::dialect::Dialect;

/// Stands on both sides of a [`slot`]. No SQL of a project can hold it.
const SLOT_EDGE: char = '\0';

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

/// An expression that joins the arguments.
pub(super) fn concat(arguments: &[String]) -> String {
    match arguments {
        [only] => only.clone(),
        _ => format!("concat({})", arguments.join(", ")),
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
    literals.join(", ")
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
    fn names_are_listed_in_lower_case() {
        assert_eq!(lower_case_list(["Day", "it's"]), "'day', 'it''s'");
    }
}
