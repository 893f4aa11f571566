//! The names of check constraints in a table that is built beside the stored one.
//!
//! On MySQL such a name is unique in its schema, and the stored table has it until the swap. So it
//! goes into a comment that only MariaDB reads, and MySQL chooses a name itself.
//! <https://dev.mysql.com/doc/refman/8.4/en/create-table-check-constraints.html>

use super::MySql;
use crate::dialect::Dialect;
use crate::ir::Edit;
use crate::sql::scan::{self, Token};

/// The edits that hide each check's name from MySQL.
pub(super) fn hide(tokens: &[Token]) -> Vec<Edit> {
    let mut edits = vec![];
    for words in tokens.windows(3) {
        if let [keyword, name, kind] = words
            && keyword.is("constraint")
            && kind.is("check")
        {
            edits.push(Edit {
                span: name.span(),
                text: format!("/*M! {} */", name.text),
            });
        }
    }
    edits
}

/// As [`hide`], for the elements of a table's definition. It goes by their tokens, since a
/// contract's custom constraint is the user's own SQL and may name a check too.
pub(super) fn hidden_in(elements: &str) -> String {
    let tokens = scan::scan(elements, MySql.syntax()).unwrap_or_default();
    let mut written = elements.to_owned();
    for edit in hide(&tokens).into_iter().rev() {
        written.replace_range(edit.span, &edit.text);
    }
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_of_checks_are_hidden() {
        assert_eq!(
            hidden_in("constraint a check (x > 0), constraint b unique (x)"),
            "constraint /*M! a */ check (x > 0), constraint b unique (x)"
        );
    }
}
