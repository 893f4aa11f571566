//! Reading a model's contract from its YAML entry.

use super::reader::{Reader, stored_name, stored_name_of_entry};
use crate::ir::spec::{Constraint, Contract, ContractColumn, Rule};
use crate::jinja::{Fields, Value};

/// The contract, if it is enforced.
pub(super) fn read(reader: &mut Reader) -> Option<Contract> {
    let config = reader.value("contract")?;
    if reader.inner_flag("contract", &config, "enforced") != Some(true) {
        return None;
    }
    let entry = &reader.node.properties;

    let mut columns = vec![];
    for column_entry in entry.list("columns") {
        columns.push(column(reader, &column_entry, &config));
    }
    if columns.is_empty() {
        reader.refuse(
            "contract",
            "is enforced, but its YAML entry lists no columns",
        );
    }

    let mut constraints = vec![];
    for given in entry.list("constraints") {
        let mut names = vec![];
        for name in given.texts("columns") {
            names.push(stored_name(&name, reader.syntax));
        }
        constraints.extend(constraint(reader, &given, names));
    }

    Some(Contract {
        columns,
        constraints,
    })
}

fn column(reader: &mut Reader, entry: &Value, config: &Value) -> ContractColumn {
    let name = stored_name_of_entry(entry, reader.syntax);
    let data_type = if let Some(written) = entry.text("data_type") {
        reader
            .fragment("data_type", unaliased(&written, config))
            .value
    } else {
        let why = format!("is enforced, so the column `{name}` needs a `data_type`");
        reader.refuse("contract", why);
        String::new()
    };

    let mut constraints = vec![];
    for given in entry.list("constraints") {
        constraints.extend(constraint(reader, &given, vec![name.clone()]));
    }

    ContractColumn {
        name,
        data_type,
        constraints,
    }
}

/// Resolves dbt's one alias of a type, unless the contract has `alias_types: false`.
fn unaliased<'a>(data_type: &'a str, config: &Value) -> &'a str {
    let has_aliases = config.field("alias_types").is_none_or(|on| on.is_true());
    if has_aliases && data_type.eq_ignore_ascii_case("string") {
        "text"
    } else {
        data_type
    }
}

fn constraint(reader: &mut Reader, given: &Value, columns: Vec<String>) -> Option<Constraint> {
    let Some(rule) = rule(reader, given) else {
        let help = "the types are `not_null`, `unique`, `primary_key`, `foreign_key` with `to`, \
                    and `check` and `custom` with an `expression`";
        reader.refuse_with_help("constraints", format!("cannot hold {given}"), help);
        return None;
    };

    let name = given.text("name");
    Some(Constraint {
        name: name.map(|name| reader.syntax.stored_bare(&name)),
        columns,
        rule,
    })
}

/// `None` if the type is unknown, or lacks what it needs.
fn rule(reader: &mut Reader, given: &Value) -> Option<Rule> {
    let kind = given.text("type")?;
    if kind == "not_null" {
        return Some(Rule::NotNull);
    }

    let expression = given.text("expression");
    let expression = expression.map(|sql| reader.fragment("expression", &sql));
    match (kind.as_str(), given.text("to")) {
        ("primary_key", _) => Some(Rule::PrimaryKey(expression)),
        ("unique", _) => Some(Rule::Unique(expression)),
        ("check", _) => Some(Rule::Check(expression?)),
        ("custom", _) => Some(Rule::Custom(expression?)),
        ("foreign_key", None) => Some(Rule::References(expression?)),
        ("foreign_key", Some(to)) => {
            let names = given.texts("to_columns").join(", ");
            let to_columns = reader.fragment("to_columns", &names);
            Some(Rule::ForeignKey { to, to_columns })
        }
        _ => None,
    }
}
