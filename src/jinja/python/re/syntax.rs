//! Translates Python's regular expressions into the syntax of fancy-regex.
//!
//! <https://docs.python.org/3/library/re.html#regular-expression-syntax>

use rustc_hash::FxHashSet;

use crate::jinja::{Outcome, fail};

pub struct Flag {
    pub short_name: &'static str,
    pub long_name: &'static str,
    pub bit: i64,
    /// How a pattern turns it on.
    inline: &'static str,
}

const MULTILINE: i64 = 8;
const VERBOSE: i64 = 64;
const ASCII: i64 = 256;

/// <https://docs.python.org/3/library/re.html#flags>
pub const FLAGS: [Flag; 6] = [
    Flag {
        short_name: "A",
        long_name: "ASCII",
        bit: ASCII,
        inline: "",
    },
    Flag {
        short_name: "U",
        long_name: "UNICODE",
        bit: 32,
        inline: "",
    },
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
        bit: VERBOSE,
        inline: "",
    },
];

/// Which characters a text may hold. The classes for ASCII are much quicker to compile.
#[derive(Clone, Copy, PartialEq)]
pub enum Alphabet {
    Ascii,
    Unicode,
}

/// The pattern in fancy-regex's syntax. What only fancy-regex has is an error, as it is in Python.
pub fn translate(mut source: &str, mut flags: i64, alphabet: Alphabet) -> Outcome<String> {
    // A pattern may start with flags of its own, as in `(?i)`.
    while let Some((letters, rest)) = source
        .strip_prefix("(?")
        .and_then(|group| group.split_once(')'))
        && letters.chars().all(|letter| "aimsux".contains(letter))
    {
        for flag in FLAGS {
            if letters.to_uppercase().contains(flag.short_name) {
                flags |= flag.bit;
            }
        }
        source = rest;
    }

    let chosen = FLAGS.iter().filter(|flag| flags & flag.bit != 0);
    let mut translator = Translator {
        rest: source,
        pattern: chosen.map(|flag| flag.inline).collect(),
        flags,
        alphabet: if flags & ASCII == 0 {
            alphabet
        } else {
            Alphabet::Ascii
        },
        has_operand: false,
        names: FxHashSet::default(),
    };
    while let Some(c) = translator.next() {
        translator.piece(c)?;
    }
    Ok(translator.pattern)
}

pub fn invalid(cause: impl std::fmt::Display) -> minijinja::Error {
    fail(format!("invalid regular expression: {cause}"))
}

struct Translator<'a> {
    rest: &'a str,
    pattern: String,
    flags: i64,
    alphabet: Alphabet,
    /// Whether what came last can be repeated.
    has_operand: bool,
    /// The heads of the named groups so far.
    names: FxHashSet<&'a str>,
}

/// What an escape, or a member of a class, stands for.
enum Member {
    Character(char),
    Class(String),
}

impl Translator<'_> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn take(&mut self, start: &str) -> bool {
        let after = self.rest.strip_prefix(start);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    /// Steps over whichever of these comes next, and gives it.
    fn take_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        let choice = *choices.iter().find(|it| self.rest.starts_with(**it))?;
        self.rest = &self.rest[choice.len()..];
        Some(choice)
    }

    fn operand(&mut self, text: &str) {
        self.pattern += text;
        self.has_operand = true;
    }

    fn operator(&mut self, text: &str) {
        self.pattern += text;
        self.has_operand = false;
    }

    fn piece(&mut self, c: char) -> Outcome<()> {
        let is_verbose = self.flags & VERBOSE != 0;
        match c {
            '#' if is_verbose => {
                self.rest = self.rest.split_once('\n').map_or("", |(_, after)| after);
            }
            _ if is_verbose && c.is_ascii_whitespace() => {}
            '\\' => self.escape()?,
            '[' => self.class()?,
            '(' => self.group()?,
            '*' | '+' | '?' => self.repetition(&c.to_string())?,
            '{' => match self.counts() {
                Some(counts) => self.repetition(&counts)?,
                None => self.operand(&literal(c)),
            },
            // Python's `$` also matches before a last line break.
            '$' if self.flags & MULTILINE == 0 => self.operator(r"(?=\n?\z)"),
            '^' | '$' | '|' => self.operator(&c.to_string()),
            '.' | ')' => self.operand(&c.to_string()),
            _ => self.operand(&literal(c)),
        }
        Ok(())
    }

    /// Reads the rest of `{1,2}`. Any other brace is itself.
    fn counts(&mut self) -> Option<String> {
        let (inside, after) = self.rest.split_once('}')?;
        let numbers = inside.replacen(',', "", 1);
        if inside.is_empty() || !numbers.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        self.rest = after;
        let least = if inside.starts_with(',') { "0" } else { "" };
        Some(format!("{{{least}{inside}}}"))
    }

    fn repetition(&mut self, sign: &str) -> Outcome<()> {
        if !self.has_operand {
            return Err(invalid(format!("`{sign}` has nothing to repeat")));
        }
        self.operator(sign);
        if let Some(manner) = self.take_any(&["?", "+"]) {
            self.operator(manner);
        }
        Ok(())
    }

    fn group(&mut self) -> Outcome<()> {
        if self.take("?#") {
            let (_, after) = self
                .rest
                .split_once(')')
                .ok_or_else(|| invalid("a comment has no end"))?;
            self.rest = after;
            return Ok(());
        }
        self.operator("(");
        if !self.rest.starts_with('?') {
            return Ok(());
        }
        if let Some(kind) = self.take_any(&["?:", "?=", "?!", "?<=", "?<!", "?>"]) {
            self.operator(kind);
            return Ok(());
        }

        // This is a name, a condition, or flags for this group alone.
        let end = self.rest.find(['>', ')', ':']).map_or(0, |at| at + 1);
        let (head, after) = self.rest.split_at(end);
        let has_flags = head.ends_with(':') && head.chars().all(|c| "?is-:".contains(c));
        let is_about_a_group = ["?P<", "?P=", "?("].iter().any(|it| head.starts_with(it));
        if !has_flags && !is_about_a_group {
            return Err(invalid(format!("delsert does not read `({head}` here")));
        }
        if head.starts_with("?P<") && !self.names.insert(head) {
            return Err(invalid(format!("two groups start with `({head}`")));
        }
        self.rest = after;
        self.pattern += head;
        self.has_operand = head.starts_with("?P=");
        Ok(())
    }

    fn word_class(&self) -> &'static str {
        match self.alphabet {
            Alphabet::Ascii => "a-zA-Z0-9_",
            Alphabet::Unicode => r"\p{L}\p{N}_",
        }
    }

    fn escape(&mut self) -> Outcome<()> {
        let word = format!("[{}]", self.word_class());

        if self.take("A") {
            self.operator(r"\A");
        } else if self.take("Z") {
            self.operator(r"\z");
        } else if self.take("b") {
            self.operator(&format!("(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"));
        } else if self.take("B") {
            // Python finds none in an empty text.
            self.operator(&format!(
                r"(?:(?<={word})(?={word})|(?<!{word})(?!{word})(?!\A\z))"
            ));
        } else if octal(self.rest).is_none()
            && let Some((group, after)) = group_number(self.rest)
        {
            self.rest = after;
            self.operand(&format!(r"(?:\{group})"));
        } else {
            match self.escaped_member()? {
                Member::Character(c) => self.operand(&literal(c)),
                Member::Class(class) => self.operand(&class),
            }
        }
        Ok(())
    }

    fn escaped_member(&mut self) -> Outcome<Member> {
        if let Some((c, after)) = octal(self.rest) {
            self.rest = after;
            return Ok(Member::Character(c));
        }

        let c = self
            .next()
            .ok_or_else(|| invalid("it ends with a backslash"))?;
        let members = match (c.to_ascii_lowercase(), self.alphabet) {
            ('w', _) => self.word_class(),
            ('d', Alphabet::Ascii) => "0-9",
            ('d', Alphabet::Unicode) => r"\d",
            ('s', _) if self.flags & ASCII != 0 => r" \t-\r",
            ('s', _) => r"\s\x1c-\x1f",
            _ => return self.escaped_character(c).map(Member::Character),
        };
        let negation = if c.is_uppercase() { "^" } else { "" };
        Ok(Member::Class(format!("[{negation}{members}]")))
    }

    fn escaped_character(&mut self, c: char) -> Outcome<char> {
        let unknown = || invalid(format!(r"`\{c}` is no escape"));
        let digits = match c {
            'x' => 2,
            'u' => 4,
            'U' => 8,
            _ if c.is_ascii_alphanumeric() => return control(c).ok_or_else(unknown),
            _ => return Ok(c),
        };
        let (code, after) = self.rest.split_at_checked(digits).ok_or_else(unknown)?;
        self.rest = after;
        u32::from_str_radix(code, 16)
            .ok()
            .and_then(char::from_u32)
            .ok_or_else(unknown)
    }

    fn member(&mut self) -> Outcome<Member> {
        match self.next() {
            Some('\\') => self.escaped_member(),
            Some(c) => Ok(Member::Character(c)),
            None => Err(invalid("a `[` has no `]`")),
        }
    }

    /// Python has no operators on classes, where fancy-regex reads `[`, `&&`, `~~` and `--` as such.
    fn class(&mut self) -> Outcome<()> {
        let negation = if self.take("^") { "^" } else { "" };
        let mut members = String::new();

        // A `]` that comes first is a member.
        while members.is_empty() || !self.take("]") {
            let first = self.member()?;
            let is_range = !self.rest.starts_with("-]") && self.take("-");
            let last = if is_range { Some(self.member()?) } else { None };
            members += &match (first, last) {
                (Member::Character(c), None) => literal(c),
                (Member::Class(class), None) => class,
                (Member::Character(a), Some(Member::Character(b))) => {
                    format!("{}-{}", literal(a), literal(b))
                }
                _ => return Err(invalid("a range goes from one character to another")),
            };
        }
        self.operand(&format!("[{negation}{members}]"));
        Ok(())
    }
}

fn literal(c: char) -> String {
    if c.is_alphanumeric() {
        return c.to_string();
    }
    format!(r"\x{{{:x}}}", u32::from(c))
}

/// The character that a backslash makes of a letter, such as `n`.
pub fn control(letter: char) -> Option<char> {
    match letter {
        'a' => Some('\x07'),
        'b' => Some('\x08'),
        't' => Some('\t'),
        'n' => Some('\n'),
        'v' => Some('\x0b'),
        'f' => Some('\x0c'),
        'r' => Some('\r'),
        _ => None,
    }
}

/// Reads the one or two digits that follow a backslash. Gives them and the rest.
pub fn group_number(escape: &str) -> Option<(&str, &str)> {
    let digits = escape.bytes().take(2).take_while(u8::is_ascii_digit);
    match digits.count() {
        0 => None,
        count => Some(escape.split_at(count)),
    }
}

/// Reads what follows a backslash, if it is `0` and up to two more octal digits, or three of them.
pub fn octal(escape: &str) -> Option<(char, &str)> {
    let count = escape.chars().take(3).take_while(|c| c.is_digit(8)).count();
    if count < 3 && !escape.starts_with('0') {
        return None;
    }
    let (digits, after) = escape.split_at(count);
    Some((char::from(u8::from_str_radix(digits, 8).ok()?), after))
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
    fn a_class_has_no_operators() {
        let translated = translate("[]&&a-c]", 0, Alphabet::Ascii).unwrap();
        assert_eq!(translated, r"[\x{5d}\x{26}\x{26}a-c]");
    }

    #[test]
    fn what_only_the_library_reads_is_refused() {
        for source in [r"\p{L}", r"\z", "(?<n>a)", "a**", "a(?i)"] {
            assert!(translate(source, 0, Alphabet::Ascii).is_err(), "{source}");
        }
    }
}
