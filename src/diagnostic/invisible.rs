//! Characters that look like a space, or like nothing. A line that one of them breaks looks right,
//! so the message has to name it.

use super::{Diagnostic, Location};

/// Such as "a no-break space (U+00A0)". `None` for a character that can be seen, or is plain space.
pub fn invisible_name(character: char) -> Option<String> {
    let name = match character {
        ' ' | '\t' | '\n' | '\r' => return None,
        '\u{a0}' | '\u{2007}' | '\u{202f}' => "a no-break space",
        '\u{200b}' | '\u{2060}' => "a zero-width space",
        '\u{feff}' => "a byte-order mark",
        '\u{ad}' => "a soft hyphen",
        '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            "a direction mark"
        }
        '\u{2028}' | '\u{2029}' => "a Unicode line break",
        _ if character.is_control() => "a control character",
        _ if character.is_whitespace() => "an unusual space",
        _ => return None,
    };
    Some(format!("{name} (U+{:04X})", u32::from(character)))
}

/// The note for a message whose own line has such a character.
pub(super) fn note_on_line(place: &Location) -> Option<String> {
    // A line that a program wrote may be megabytes long, and have many messages.
    const LONGEST_LINE: usize = 4096;

    let from_line_start = place.file.text[place.line_start()..].chars();
    let line = from_line_start
        .take_while(|&c| c != '\n')
        .take(LONGEST_LINE);
    let (name, column) = line
        .zip(1..)
        .find_map(|(c, column)| Some((invisible_name(c)?, column)))?;
    Some(format!("column {column} of that line is {name}"))
}

impl Diagnostic {
    /// For a fault in YAML, which is often noticed on a line beside the one that caused it: names
    /// the nearest character that stands where YAML needs a space.
    pub fn blaming_false_space(self) -> Self {
        const LINES_AROUND: usize = 2;

        let Some(place) = self.location.clone() else {
            return self;
        };
        if note_on_line(&place).is_some() {
            return self;
        }

        let (own, _) = place.line_and_column();
        let lines = place.file.text.lines().zip(1..).take(own + LINES_AROUND);
        let near = lines.skip(own.saturating_sub(LINES_AROUND + 1));
        let suspects = near.filter_map(|(line, number)| Some((false_space(line)?, number)));
        match suspects.min_by_key(|(_, number)| own.abs_diff(*number)) {
            Some((name, number)) => self.help(format!(
                "line {number} has {name} where YAML needs plain spaces"
            )),
            None => self,
        }
    }
}

/// In a line's indentation, or after its dash or its first colon.
fn false_space(line: &str) -> Option<String> {
    let content = line.trim_start_matches([' ', '-']);
    if content.starts_with('\t') {
        return Some("a tab".to_owned());
    }
    let name_of_first = |text: &str| invisible_name(text.chars().next()?);
    name_of_first(content).or_else(|| name_of_first(content.split_once(':')?.1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::SourceFile;

    #[test]
    fn an_error_names_the_invisible_character_on_its_line_only() {
        let file = SourceFile::new("a.sql", "select é,\n\tb,\u{200b}c");
        let notes = |line| Diagnostic::error("wrong").at(file.line(line)).notes.clone();

        assert!(notes(1).is_empty());
        assert_eq!(
            notes(2)[0].0,
            "column 4 of that line is a zero-width space (U+200B)"
        );
    }

    #[test]
    fn only_where_yaml_needs_a_space_is_another_character_to_blame() {
        assert_eq!(false_space("  \t- name: a").unwrap(), "a tab");
        assert!(
            false_space("  - name:\u{a0}a")
                .unwrap()
                .contains("no-break")
        );
        assert_eq!(false_space("description: 10\u{a0}km"), None);
    }
}
