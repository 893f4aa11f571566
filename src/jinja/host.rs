//! What a template may ask of the project around it.

use super::{Args, Outcome, Value, fail, none};
use crate::diagnostic::Diagnostic;
use crate::ir::TypeMember;
use crate::sql::{Column, Relation, RelationKind};

/// The arguments of a call of `ref`.
#[derive(Debug, Clone, PartialEq)]
pub struct RefCall {
    pub package: Option<String>,
    pub name: String,
    pub version: Option<String>,
}

impl RefCall {
    pub(super) fn from_args(args: Args) -> Outcome<Self> {
        let (package, name) = match args.positional {
            [model] => (None, name_in_ref(model)?),
            [package, model] => (Some(name_in_ref(package)?), name_in_ref(model)?),
            _ => {
                return Err(fail(
                    "`ref` takes a model's name, or a package's and a model's",
                ));
            }
        };
        let given = |key| args.named(key).filter(|version| !version.is_none());
        let version = given("version").or_else(|| given("v"));
        Ok(Self {
            package,
            name,
            version: version.map(|version| version.to_string()),
        })
    }
}

fn name_in_ref(value: &Value) -> Outcome<String> {
    let name = value.as_str().map(String::from);
    name.ok_or_else(|| fail("`ref` takes the name of a model"))
}

/// What a template is about to do with a value, in [`Mode::Watch`](super::Mode::Watch).
#[derive(Debug, Clone, Copy)]
pub enum Use<'a> {
    /// Anything whose result depends on the value's content.
    Inspect,
    Condition,
    /// A comparison with another value, which is on the right unless their order does not matter.
    Compare {
        operator: &'a str,
        constant: &'a Value,
    },
    Filter(&'a str),
    Test(&'a str),
    /// A method of a string.
    Method(&'a str),
    /// As [`Use::Inspect`], by the function with this name.
    Argument(&'a str),
    /// Its items are paired by their positions, whatever they hold, as by `zip`.
    Pairing,
    /// As the key of a dict.
    Key,
    /// It is printed by a specification such as `.2f`. The host may give the text.
    Format(&'a str),
    /// A method of a container that changes it, with its argument if it has just one.
    Change(&'a str, Option<&'a Value>),
}

fn unavailable<T>(name: &str) -> Outcome<T> {
    Err(fail(format!("`{name}` is not available here")))
}

/// Each stage that renders templates answers what it can. The rest is an error in the template.
pub trait Host: Send + Sync + 'static {
    /// `this`, `model`, `graph`, `run_started_at` and the other values that belong to a node or
    /// a run.
    fn value(&self, _name: &str) -> Option<Value> {
        None
    }

    fn reference(&self, _call: RefCall) -> Outcome {
        unavailable("ref")
    }

    fn source(&self, _source: &str, _table: &str) -> Outcome {
        unavailable("source")
    }

    fn function(&self, _call: RefCall) -> Outcome {
        unavailable("function")
    }

    fn doc(&self, _package: Option<&str>, _name: &str) -> Outcome {
        unavailable("doc")
    }

    /// Takes what a call of `config` sets.
    fn configure(&self, _settings: Vec<(Value, Value)>) {}

    /// Whether the node's config is still being gathered, so that none of it can be read.
    fn is_parsing(&self) -> bool {
        false
    }

    /// Hears the unique id of each macro that the template itself calls, while it is parsed.
    fn macro_called(&self, _id: &str) {}

    /// One value of the node's config, for `config.get`. A key may be present with the value none.
    fn setting(&self, _name: &str) -> Option<Value> {
        None
    }

    /// A value that replaces a variable or an environment variable, for a unit test.
    fn replacement(&self, _section: &str, _name: &str) -> Option<Value> {
        None
    }

    fn is_incremental(&self) -> Outcome<bool> {
        Ok(false)
    }

    fn columns(&self, _relation: &Relation) -> Outcome<Vec<Column>> {
        unavailable("get_columns_in_relation")
    }

    /// The type of a column that [`Host::columns`] gave.
    fn column_type(&self, _relation: &Relation, _column: &str) -> Outcome<String> {
        unavailable("data_type")
    }

    /// A placeholder for a column's type. `None` if the type is known, or if no script can fetch it.
    fn fetched_type(&self, _relation: &Relation, _column: &str, _: TypeMember) -> Option<String> {
        None
    }

    /// `None` if there is no such relation.
    fn kind_of(&self, _relation: &Relation) -> Outcome<Option<RelationKind>> {
        Ok(None)
    }

    /// Runs SQL, and gives its result table.
    fn query(&self, _sql: &str) -> Outcome {
        Ok(none())
    }

    /// The compile's clock. Reading it makes a script expire.
    fn clock(&self) -> Outcome<jiff::Timestamp> {
        Err(fail(
            "the clock is not available here: what is computed from it would go stale unnoticed",
        ))
    }

    /// Sees each use of a value, and gives the value to go on with.
    fn watch(&self, _use: Use, value: &Value) -> Value {
        value.clone()
    }

    /// As [`Host::watch`], for a use by a tag or an operator in [`Mode::Symbolic`](super::Mode::Symbolic).
    fn watch_operand(&self, how: Use, value: &Value) -> Value {
        self.watch(how, value)
    }

    /// In [`Mode::Symbolic`](super::Mode::Symbolic), the object to which a template hands its filters
    /// and its loops.
    fn interpreter(&self) -> Value {
        Value::UNDEFINED
    }

    /// Whether the current render will be thrown away, because it needed a value that is not known
    /// yet.
    fn is_void(&self) -> bool {
        false
    }

    /// Takes a warning or a line that the template prints.
    fn report(&self, _message: Diagnostic) {}
}

/// For settings, which see no project.
pub struct NoProject;

impl Host for NoProject {}
