//! Values as YAML text, laid out as dbt's `toyaml` does: in block style, folded after 80 columns.

use minijinja::Value;
use rustc_hash::FxHashSet;

use super::scalars;
use crate::jinja::python::{self, KeyOrder, Type};
use crate::jinja::{Fields, Outcome, fail};

const WIDTH: usize = 80;
const INDENT: usize = 2;
/// A longer key would need YAML's `? key` form.
const LONGEST_KEY: usize = 120;

/// `None` if the value holds something that YAML has no form for.
pub fn write(value: &Value, key_order: KeyOrder) -> Outcome<Option<String>> {
    let mut writer = Writer {
        text: String::new(),
        column: 0,
        key_order,
        written: FxHashSet::default(),
        has_unknown_type: false,
    };
    writer.value(value, 0)?;

    // A document that is one unquoted scalar gets an end marker.
    let is_scalar = !matches!(Type::of(value), Type::List | Type::Tuple | Type::Dict);
    if is_scalar && !writer.text.starts_with(['\'', '"']) {
        writer.text.push_str("\n...");
    }
    if writer.has_unknown_type {
        return Ok(None);
    }
    Ok(Some(writer.text + "\n"))
}

struct Writer {
    text: String,
    column: usize,
    key_order: KeyOrder,
    /// The addresses of the lists and dicts so far.
    written: FxHashSet<usize>,
    has_unknown_type: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Quotes {
    None,
    Single,
    Double,
}

impl Writer {
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }

    fn new_line(&mut self, indent: usize) {
        self.text.push('\n');
        self.column = 0;
        self.push(&" ".repeat(indent));
    }

    /// `indent` is the column of the value's further lines.
    fn value(&mut self, value: &Value, indent: usize) -> Outcome<()> {
        python::check_length(self.text.len())?;
        let value_type = Type::of(value);
        if matches!(value_type, Type::List | Type::Dict) {
            self.refuse_repeat(value)?;
        }

        match value_type {
            Type::Dict if value.is_true() => self.entries(value, indent)?,
            Type::Dict => self.push("{}"),
            // PyYAML does not know a named tuple.
            Type::Tuple if !value.is_tuple() => self.has_unknown_type = true,
            Type::List | Type::Tuple if value.is_true() => self.items(value, indent)?,
            Type::List | Type::Tuple => self.push("[]"),
            Type::Set | Type::Mapping | Type::Sequence => {
                return Err(fail(format!("delsert's `toyaml` takes no {value_type}")));
            }
            _ => self.scalar(value, Some(indent.max(INDENT)))?,
        }
        Ok(())
    }

    /// dbt would write an anchor and an alias.
    fn refuse_repeat(&mut self, container: &Value) -> Outcome<()> {
        if let Some(address) = python::address(container)
            && !self.written.insert(address)
        {
            return Err(fail(
                "delsert's `toyaml` cannot write one list or dict twice",
            ));
        }
        Ok(())
    }

    fn items(&mut self, list: &Value, indent: usize) -> Outcome<()> {
        for (index, item) in list.items().iter().enumerate() {
            if index > 0 {
                self.new_line(indent);
            }
            self.push("- ");
            self.value(item, indent + INDENT)?;
        }
        Ok(())
    }

    fn entries(&mut self, dict: &Value, indent: usize) -> Outcome<()> {
        let mut entries = dict.entries();
        if self.key_order == KeyOrder::Sorted && python::are_ordered(&entries) {
            entries.sort_by(|(a, _), (b, _)| python::key_order(a, b));
        }

        for (index, (key, item)) in entries.iter().enumerate() {
            if index > 0 {
                self.new_line(indent);
            }
            let is_complex =
                |text: &str| text.is_empty() || text.contains('\n') || text.len() > LONGEST_KEY;
            if key.is_tuple() || key.as_str().is_some_and(is_complex) {
                return Err(fail(format!(
                    "delsert's `toyaml` cannot write the key {key:?}"
                )));
            }
            self.scalar(key, None)?;
            self.push(":");

            let mut inner = indent + INDENT;
            match Type::of(item) {
                Type::Dict if item.is_true() => self.new_line(inner),
                // A list's dashes stand right under its key.
                Type::List | Type::Tuple if item.is_true() => {
                    inner = indent;
                    self.new_line(inner);
                }
                _ => self.push(" "),
            }
            self.value(item, inner)?;
        }
        Ok(())
    }

    /// Without an indent, it stays on one line.
    fn scalar(&mut self, value: &Value, indent: Option<usize>) -> Outcome<()> {
        let text = python::text(value)?;
        match Type::of(value) {
            Type::Str if !value.is_safe() => match quotes_for(&text) {
                Quotes::None => self.folded(&text, indent),
                Quotes::Single => {
                    self.push("'");
                    self.folded(&text.replace('\'', "''"), indent);
                    self.push("'");
                }
                Quotes::Double => self.escaped(&text, indent),
            },
            Type::None => self.push("null"),
            Type::Bool => self.push(&text.to_lowercase()),
            Type::Float if text.contains('.') => self.push(&text),
            // In YAML 1.1 every float has a point.
            Type::Float => self.push(
                &text
                    .replace('e', ".0e")
                    .replace("inf", ".inf")
                    .replace("nan", ".nan"),
            ),
            Type::Int | Type::Date | Type::DateTime => self.push(&text),
            _ => self.has_unknown_type = true,
        }
        Ok(())
    }

    /// A lone space past the width becomes a line break, and a run of line breaks gets one more.
    fn folded(&mut self, text: &str, indent: Option<usize>) {
        let characters: Vec<char> = text.chars().collect();
        for (at, &c) in characters.iter().enumerate() {
            let next = characters.get(at + 1);
            let is_lone_space = c == ' '
                && at > 0
                && characters[at - 1] != ' '
                && next.is_some_and(|&next| next != ' ');
            match indent {
                Some(indent) if is_lone_space && self.column > WIDTH => self.new_line(indent),
                Some(indent) if c == '\n' => {
                    self.new_line(0);
                    if next != Some(&'\n') {
                        self.new_line(indent);
                    }
                }
                _ => self.push(c.encode_utf8(&mut [0; 4])),
            }
        }
    }

    /// Past the width, a backslash ends the line before a space or after an escape.
    fn escaped(&mut self, text: &str, indent: Option<usize>) {
        let characters: Vec<char> = text.chars().collect();
        self.push("\"");
        let mut follows_escape = false;
        for (at, &c) in characters.iter().enumerate() {
            let escape = escape_of(c);
            if let Some(escape) = &escape {
                self.push(escape);
            }

            // An escape that has just been written counts as one column less.
            let column = self.column - usize::from(escape.is_some());
            let may_break = c == ' ' || escape.is_some() || follows_escape;
            if let Some(indent) = indent
                && may_break
                && at > 0
                && at + 1 < characters.len()
                && column > WIDTH
            {
                self.push("\\");
                self.new_line(indent);
                if characters[at + usize::from(escape.is_some())] == ' ' {
                    self.push("\\");
                }
            }

            follows_escape = escape.is_some();
            if !follows_escape {
                self.push(c.encode_utf8(&mut [0; 4]));
            }
        }
        self.push("\"");
    }
}

fn quotes_for(text: &str) -> Quotes {
    let has_special = text.contains(|c| c != '\n' && !(' '..='~').contains(&c));
    if has_special || text.contains(" \n") || text.contains("\n ") {
        return Quotes::Double;
    }

    let has_indicator = text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["---", "...", "- ", "? "]
            .iter()
            .any(|start| text.starts_with(start))
        || ["\n", ": ", " #"].iter().any(|part| text.contains(part))
        || text.ends_with([' ', ':'])
        || matches!(text, "-" | "?");
    if has_indicator || !scalars::is_text(text) {
        Quotes::Single
    } else {
        Quotes::None
    }
}

/// <https://yaml.org/spec/1.1/#id872840>
fn escape_of(c: char) -> Option<String> {
    let name = match c {
        '\0' => '0',
        '\x07' => 'a',
        '\x08' => 'b',
        '\t' => 't',
        '\n' => 'n',
        '\x0b' => 'v',
        '\x0c' => 'f',
        '\r' => 'r',
        '\x1b' => 'e',
        '"' | '\\' => c,
        '\u{85}' => 'N',
        '\u{a0}' => '_',
        '\u{2028}' => 'L',
        '\u{2029}' => 'P',
        _ => return numeric_escape_of(c),
    };
    Some(format!("\\{name}"))
}

fn numeric_escape_of(c: char) -> Option<String> {
    match u32::from(c) {
        0x20..=0x7e => None,
        code @ ..=0xff => Some(format!("\\x{code:02X}")),
        code @ ..=0xffff => Some(format!("\\u{code:04X}")),
        code => Some(format!("\\U{code:08X}")),
    }
}
