//! Breaking lists and concatenations into lines, so that a script can be read without scrolling.

use crate::dialect::Dialect;

/// The room for items on a line. The rest of its 120 columns is for what stands around a list.
const ROOM: usize = 80;

/// The items with `separator` between them, on as many lines as they need.
pub fn filled(items: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    let mut text = String::new();
    let mut line_start = 0;

    for item in items {
        let item = item.as_ref();
        if text.is_empty() {
            // The first item stays on the line that the caller has begun.
        } else if text.len() - line_start + separator.len() + item.len() <= ROOM {
            text.push_str(separator);
        } else {
            text.push_str(separator.trim_end());
            text.push_str("\n    ");
            line_start = text.len();
        }
        text.push_str(item);
    }
    text
}

/// As [`Dialect::concat`], on as many lines as the parts need.
pub(super) fn concat_filled(dialect: &dyn Dialect, parts: &[String]) -> String {
    let mut laid_out: Vec<String> = vec![];
    let mut used = 0;

    for part in parts {
        // The break goes before the operator, which then opens the next line.
        if let Some(previous) = laid_out.last_mut()
            && used + part.len() > ROOM
        {
            previous.push_str("\n ");
            used = 0;
        }
        used += part.len() + " || ".len();
        laid_out.push(part.clone());
    }

    match &laid_out[..] {
        [only] => only.clone(),
        _ => dialect.concat(&laid_out.iter().map(String::as_str).collect::<Vec<_>>()),
    }
}

/// Text as literals that each fit on a line. It is cut only after a space.
pub(super) fn literals(dialect: &dyn Dialect, text: &str) -> Vec<String> {
    let mut pieces = vec![];
    let mut piece = String::new();

    for word in text.split_inclusive(' ') {
        if !piece.is_empty() && piece.len() + word.len() > ROOM {
            pieces.push(dialect.literal(&piece));
            piece.clear();
        }
        piece.push_str(word);
    }
    pieces.push(dialect.literal(&piece));
    pieces
}

/// Text as one expression, on as many lines as it needs.
pub fn long_literal(dialect: &dyn Dialect, text: &str) -> String {
    concat_filled(dialect, &literals(dialect, text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::DEFAULT;

    #[test]
    fn a_list_breaks_only_when_its_line_is_full() {
        assert_eq!(filled(["a", "b"], ", "), "a, b");

        let long = "x".repeat(ROOM - 3);
        assert_eq!(
            filled(["a", &long, "b", "c"], ", "),
            format!("a, {long},\n    b, c")
        );
    }

    #[test]
    fn a_concatenation_breaks_before_its_operator() {
        let long = "x".repeat(ROOM);
        let parts = [long.clone(), "a".into(), "b".into()];
        assert_eq!(
            concat_filled(DEFAULT, &parts),
            format!("{long}\n  || a || b")
        );
    }
}
