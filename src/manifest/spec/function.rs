//! Reading the signature and the settings of a function.

use super::reader::Reader;
use crate::ir::spec::{Argument, Function, Volatility};
use crate::jinja::{Fields, Value};

const VOLATILITIES: [(&str, Volatility); 3] = [
    ("deterministic", Volatility::Deterministic),
    ("stable", Volatility::Stable),
    ("non-deterministic", Volatility::NonDeterministic),
];

pub(super) fn read(reader: &mut Reader) -> Function {
    refuse_other_kinds(reader);

    let mut arguments = vec![];
    for entry in reader.node.properties.list("arguments") {
        arguments.push(argument(reader, &entry));
    }

    let returns = reader.node.properties.field("returns").unwrap_or_default();
    Function {
        arguments,
        returns: required_part(reader, "returns", &returns, "data_type"),
        volatility: reader.choice("volatility", &VOLATILITIES),
        persists_docs: reader.mapping("persist_docs").is_on("relation"),
    }
}

/// Refuses what dbt's adapters for our engines fail on too.
fn refuse_other_kinds(reader: &mut Reader) {
    if let Some(kind) = reader.text("type")
        && kind != "scalar"
    {
        let why = format!("is `{kind}`, but delsert builds only scalar functions");
        reader.refuse_with_help("type", why, reader.node.how_to_exclude());
    }

    if let Some(name) = reader.text("materialized")
        && name != "function"
    {
        reader.refuse("materialized", format!("cannot be `{name}` on a function"));
    }

    if !reader.mapping("grants").entries().is_empty() {
        let help = "use a post-hook: `grant execute on function {{ this }} to ...`";
        reader.refuse_with_help("grants", "does not apply to a function", help);
    }
}

fn argument(reader: &mut Reader, entry: &Value) -> Argument {
    let default = entry.text("default_value");
    Argument {
        name: required_part(reader, "arguments", entry, "name"),
        data_type: required_part(reader, "arguments", entry, "data_type"),
        default: default.map(|sql| reader.fragment("default_value", &sql).value),
    }
}

/// The SQL in a field of `entry`, which stands under `key`.
fn required_part(reader: &mut Reader, key: &'static str, entry: &Value, field: &str) -> String {
    let Some(sql) = entry.text(field) else {
        let help = "give it in the function's entry under `functions:` in a YAML file";
        reader.refuse_with_help(key, format!("needs a `{field}`"), help);
        return String::new();
    };
    reader.fragment(key, &sql).value
}
