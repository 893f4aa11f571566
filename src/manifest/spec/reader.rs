//! Reading single settings into types.

use std::fmt::Display;

use minijinja::value::ValueKind;

use crate::diagnostic::{Diagnostic, Result, listed};
use crate::dialect::Dialect;
use crate::ir::spec::{Fragment, Origin};
use crate::jinja::{Fields, Value};
use crate::manifest::Node;
use crate::settings::Adapter;
use crate::sql::edit::{self, KeyPart};
use crate::sql::{self, Syntax};

/// Our own settings, which stand under `meta: {delsert: ...}` so that dbt accepts the project.
pub(super) const OWN_SETTINGS: [&str; 9] = [
    "null_keys",
    "key_index",
    "check_sql",
    "ignore_overrides",
    "test_before_commit",
    "standalone",
    "runtime_schema",
    "record_runs",
    "keep_runs_days",
];

const FLAG_HELP: &str = "it takes `true` or `false`; add `| as_bool` to Jinja that gives text";

/// Reads the settings of one node.
///
/// A value that is not allowed is read as if it were not set, and the first such fault is kept.
/// So every node has a `Spec`, and the fault stops only the runs that need the setting.
pub(super) struct Reader<'a> {
    pub node: &'a Node,
    pub syntax: &'static Syntax,
    pub adapter: &'static Adapter,
    pub fault: Option<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub fn new(node: &'a Node, dialect: &dyn Dialect) -> Self {
        Self {
            node,
            syntax: dialect.syntax(),
            adapter: Adapter::named(dialect.facts().name),
            fault: None,
        }
    }

    pub fn report(&mut self, error: Diagnostic) {
        self.fault.get_or_insert(error);
    }

    pub fn refuse(&mut self, key: &str, why: impl Display) {
        self.report(self.node.invalid_key(key, why));
    }

    pub fn refuse_with_help(&mut self, key: &str, why: impl Display, help: impl Into<String>) {
        self.report(self.node.invalid_key(key, why).help(help));
    }

    pub fn refuse_missing(&mut self, key: &str, needed_by: &str) {
        self.refuse(key, format!("is missing, and {needed_by} needs it"));
    }

    /// The mapping of our own settings.
    pub fn own_settings(&self) -> Option<Value> {
        self.node.settings.get("meta")?.field("delsert")
    }

    pub fn value(&self, key: &str) -> Option<Value> {
        if OWN_SETTINGS.contains(&key) {
            self.own_settings()?.field(key)
        } else {
            self.node.settings.get(key).cloned()
        }
    }

    /// Whether a setting is on that dbt's adapter for this engine has. Other adapters pass over it.
    pub fn asks_adapter(&self, key: &str) -> bool {
        self.value(key).is_some_and(|value| value.is_true()) && self.adapter.config.has(key)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.node.settings.text(key)
    }

    pub fn required(&mut self, key: &str, needed_by: &str) -> Option<String> {
        let text = self.text(key);
        if text.is_none() {
            self.refuse_missing(key, needed_by);
        }
        text
    }

    pub fn flag(&mut self, key: &str) -> Option<bool> {
        let given = self.value(key)?;
        if given.kind() != ValueKind::Bool {
            self.refuse_with_help(key, format!("cannot be {given:?}"), FLAG_HELP);
            return None;
        }
        Some(given.is_true())
    }

    /// A flag inside `mapping`, which stands under `key`. Text is refused, since `'false'` would
    /// count as true.
    pub fn inner_flag(&mut self, key: &str, mapping: &Value, field: &str) -> Option<bool> {
        let given = mapping.field(field)?;
        if given.kind() != ValueKind::Bool {
            self.refuse_with_help(key, format!("cannot have `{field}: {given:?}`"), FLAG_HELP);
            return None;
        }
        Some(given.is_true())
    }

    /// One of a few words, in any letter case.
    pub fn choice<T: Copy>(&mut self, key: &str, allowed: &[(&str, T)]) -> Option<T> {
        let given = self.value(key)?.to_string();
        for (name, chosen) in allowed {
            if name.eq_ignore_ascii_case(&given) {
                return Some(*chosen);
            }
        }

        let names = listed(allowed.iter().map(|(name, _)| name));
        let help = format!("the allowed values are {names}");
        self.refuse_with_help(key, format!("cannot be `{given}`"), help);
        None
    }

    pub fn whole_number(&mut self, key: &str) -> Option<u32> {
        let given = self.value(key)?.to_string();
        let number = given.parse().ok();
        if number.is_none() {
            self.refuse(key, format!("must be a whole number, not `{given}`"));
        }
        number
    }

    pub fn mapping(&mut self, key: &str) -> Value {
        let Some(given) = self.value(key) else {
            return Value::UNDEFINED;
        };
        if given.kind() != ValueKind::Map {
            self.refuse(key, "must be a mapping");
        }
        given
    }

    /// A text or a list of texts, without those that are blank.
    pub fn texts(&mut self, key: &str) -> Vec<String> {
        let mut texts = vec![];
        for item in self.node.settings.list(key) {
            match item.as_str() {
                Some(text) if text.trim().is_empty() => {}
                Some(text) => texts.push(text.to_owned()),
                None => self.refuse(key, format!("takes text or a list of texts, not `{item}`")),
            }
        }
        texts
    }

    /// Columns or expressions, as `unique_key` takes them.
    pub fn key_parts(&mut self, key: &str) -> Vec<KeyPart> {
        let mut parts = vec![];
        for text in self.texts(key) {
            match edit::key_parts(&text, self.syntax) {
                Ok(more) if more.is_empty() => {
                    self.refuse(key, format!("cannot be `{text}`: it names no column"));
                }
                Ok(more) => parts.extend(more),
                Err(fault) => self.refuse(key, format!("cannot be `{text}`: {}", fault.message)),
            }
        }
        parts
    }

    /// A setting whose value is SQL.
    pub fn sql(&mut self, key: &'static str) -> Option<Fragment> {
        match self.checked_sql(key)? {
            Ok(fragment) => Some(fragment),
            Err(error) => {
                self.report(error);
                None
            }
        }
    }

    /// As [`Self::sql`], but the fault is the caller's to report.
    pub fn checked_sql(&self, key: &'static str) -> Option<Result<Fragment>> {
        let given = self.value(key)?;
        if !is_text_or_number(&given) {
            let why = format!("takes text, not `{given}`");
            return Some(Err(self.node.invalid_key(key, why)));
        }
        Some(self.checked_fragment(key, &given.to_string()))
    }

    /// A piece of SQL that stands somewhere under `key`. It is empty if it is not whole.
    pub fn fragment(&mut self, key: &'static str, text: &str) -> Fragment {
        self.checked_fragment(key, text).unwrap_or_else(|error| {
            self.report(error);
            Fragment {
                value: String::new(),
                origin: Origin(key),
            }
        })
    }

    pub fn checked_fragment(&self, key: &'static str, text: &str) -> Result<Fragment> {
        let statements = sql::statements(text, self.syntax).map_err(|fault| {
            let why = format!("is not valid SQL: {}", fault.message);
            self.node.invalid_key(key, why)
        })?;
        let [only] = &statements[..] else {
            return Err(self.node.invalid_key(key, "must be one expression"));
        };
        Ok(Fragment {
            value: only.text.to_owned(),
            origin: Origin(key),
        })
    }
}

/// The stored name of a column that the project may have written in quotes.
pub(in crate::manifest) fn stored_name(name: &str, syntax: &Syntax) -> String {
    match without_quotes(name, syntax) {
        Some(inner) => inner.to_owned(),
        None => syntax.stored_bare(name),
    }
}

/// The stored name of the column that a YAML entry describes.
pub(super) fn stored_name_of_entry(entry: &Value, syntax: &Syntax) -> String {
    let name = entry.text("name").unwrap_or_default();
    match without_quotes(&name, syntax) {
        Some(inner) => inner.to_owned(),
        None => syntax.stored(&name, entry.is_on("quote")),
    }
}

fn without_quotes<'a>(name: &'a str, syntax: &Syntax) -> Option<&'a str> {
    name.strip_prefix(syntax.quote)?.strip_suffix(syntax.quote)
}

/// YAML reads a name such as `2024` as a number.
pub(super) fn is_text_or_number(value: &Value) -> bool {
    // An object such as a date is plain, and prints as text.
    matches!(
        value.kind(),
        ValueKind::String | ValueKind::Number | ValueKind::Plain
    )
}
