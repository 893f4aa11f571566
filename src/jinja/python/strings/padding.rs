//! `ljust`, `rjust`, `center`, `zfill` and `expandtabs`.

use minijinja::Value;

use super::{check_length, repeated};
use crate::jinja::{Args, Outcome, fail};

#[derive(Clone, Copy, PartialEq)]
pub enum Alignment {
    Left,
    Right,
    Center,
    ZerosAfterSign,
}

/// Unlike the filter `center`, the methods have no default width.
pub(super) fn method(text: &str, alignment: Alignment, args: Args) -> Outcome<Value> {
    args.need(0, "width")?;
    Ok(pad(text, alignment, args)?.into())
}

pub fn pad(text: &str, alignment: Alignment, args: Args) -> Outcome<String> {
    let is_numeric = alignment == Alignment::ZerosAfterSign;
    let width = args.whole_or(0, "width", 80)?.max(0) as usize;
    let default_fill = if is_numeric { "0" } else { " " };
    let fill = match args.get(1, "fillchar") {
        Some(_) => args.string(1, "fillchar")?,
        None => default_fill.into(),
    };
    if fill.chars().count() != 1 {
        return Err(fail("the fill must be one character"));
    }

    let missing = width.saturating_sub(text.chars().count());
    let missing_before = match alignment {
        Alignment::Left => 0,
        Alignment::Right | Alignment::ZerosAfterSign => missing,
        // Python puts an odd character of fill on the left only if the width is odd.
        Alignment::Center if width % 2 == 1 => missing.div_ceil(2),
        Alignment::Center => missing / 2,
    };
    let before = repeated(&fill, missing_before)?;
    let after = repeated(&fill, missing - missing_before)?;

    if is_numeric && text.starts_with(['+', '-']) {
        let (sign, digits) = text.split_at(1);
        return Ok(format!("{sign}{before}{digits}"));
    }
    Ok(format!("{before}{text}{after}"))
}

pub fn expand_tabs(text: &str, size: i64) -> Outcome<String> {
    let size = size.max(0) as usize;
    let mut expanded = String::new();
    let mut column = 0usize;
    for c in text.chars() {
        if c == '\t' {
            let width = size - column.checked_rem(size).unwrap_or(0);
            expanded += &repeated(" ", width)?;
            check_length(expanded.len())?;
            column += width;
        } else {
            expanded.push(c);
            column = if matches!(c, '\n' | '\r') {
                0
            } else {
                column + 1
            };
        }
    }
    Ok(expanded)
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::printed;

    #[test]
    fn the_width_decides_where_an_odd_fill_goes() {
        assert_eq!(printed("'ab'.center(5, '*')"), "**ab*");
        assert_eq!(printed("'a'.center(4, '*')"), "*a**");
    }

    #[test]
    fn zeros_follow_the_sign() {
        assert_eq!(printed("'-7'.zfill(4)"), "-007");
    }
}
