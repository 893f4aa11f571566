//! Translates Python's regular expressions into the syntax of fancy-regex.
//!
//! <https://docs.python.org/3/library/re.html#regular-expression-syntax>

pub struct Flag {
    pub short_name: &'static str,
    pub long_name: &'static str,
    pub bit: i64,
    /// How a pattern turns it on.
    inline: &'static str,
}

const MULTILINE: i64 = 8;

/// <https://docs.python.org/3/library/re.html#flags>
pub const FLAGS: [Flag; 4] = [
    Flag {
        short_name: "I",
        long_name: "IGNORECASE",
        bit: 2,
        inline: "(?i)",
    },
    Flag {
        short_name: "M",
        long_name: "MULTILINE",
        bit: MULTILINE,
        inline: "(?m)",
    },
    Flag {
        short_name: "S",
        long_name: "DOTALL",
        bit: 16,
        inline: "(?s)",
    },
    Flag {
        short_name: "X",
        long_name: "VERBOSE",
        bit: 64,
        inline: "(?x)",
    },
];

/// The start of a pattern that turns on these flags.
pub fn inline_flags(flags: i64) -> String {
    let chosen = FLAGS.iter().filter(|flag| flags & flag.bit != 0);
    chosen.map(|flag| flag.inline).collect()
}

fn is_multiline(source: &str, flags: i64) -> bool {
    if flags & MULTILINE != 0 {
        return true;
    }
    let Some(group) = source.strip_prefix("(?") else {
        return false;
    };
    let mut letters = group.chars().take_while(|c| c.is_alphabetic());
    letters.any(|letter| letter == 'm')
}

pub fn translate(source: &str, flags: i64) -> String {
    let is_multiline = is_multiline(source, flags);
    let mut pattern = String::new();
    let mut in_class = false;

    let mut characters = source.chars();
    while let Some(c) = characters.next() {
        match c {
            '\\' => push_escape(&mut pattern, characters.next()),
            _ if in_class => {
                in_class = c != ']' || is_at_start_of_class(&pattern);
                push_in_class(&mut pattern, c);
            }
            // Python's `$` also matches before a last line break.
            '$' if !is_multiline => pattern.push_str(r"(?=\n?\z)"),
            _ => {
                in_class = c == '[';
                pattern.push(c);
            }
        }
    }
    pattern
}

/// `escaped` is the character after the backslash.
fn push_escape(pattern: &mut String, escaped: Option<char>) {
    match escaped {
        Some('Z') => pattern.push_str(r"\z"),
        // With their backslash, these would be the edges of a word.
        Some(angle @ ('<' | '>')) => pattern.push(angle),
        Some(other) => pattern.extend(['\\', other]),
        None => pattern.push('\\'),
    }
}

/// A `]` that comes first in a class is a member, and does not close it.
fn is_at_start_of_class(pattern: &str) -> bool {
    (pattern.ends_with('[') && !pattern.ends_with(r"\[")) || pattern.ends_with("[^")
}

/// Python has no operators on classes, where fancy-regex reads `[`, `&&`, `~~` and `--` as such.
fn push_in_class(pattern: &mut String, c: char) {
    let is_second_dash = c == '-' && pattern.ends_with('-') && !pattern.ends_with(r"\-");
    if is_second_dash || matches!(c, '[' | '&' | '~') {
        pattern.push('\\');
    }
    pattern.push(c);
}

/// <https://docs.python.org/3/library/re.html#re.escape>
pub fn escape(text: &str) -> String {
    const SPECIAL: &str = "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c";
    let mut pattern = String::new();
    for c in text.chars() {
        if SPECIAL.contains(c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dollar_is_changed_only_where_it_means_the_end_of_the_text() {
        assert_eq!(translate("[$]$", 0), r"[$](?=\n?\z)");
        assert_eq!(translate("a$", MULTILINE), "a$");
        assert_eq!(translate("(?im)a$", 0), "(?im)a$");
    }

    #[test]
    fn a_class_has_no_operators() {
        assert_eq!(translate("[a[&&]&", 0), r"[a\[\&\&]&");
        assert_eq!(translate("[]~][+--]", 0), r"[]\~][+-\-]");
    }
}
