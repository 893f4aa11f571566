//! Reading a model's contract from its YAML entry.

use super::reader::{Reader, stored_name, stored_name_of_entry};
use crate::ir::spec::{Constraint, Contract, ContractColumn, Fragment, Rule};
use crate::jinja::{Fields, Value};

/// The first words of the options that may follow the columns of a primary key.
const KEY_OPTIONS: [&str; 6] = ["deferrable", "initially", "include", "with", "using", "on"];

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
    bind_not_null(reader, &columns, &mut constraints);

    Some(Contract {
        columns,
        constraints,
    })
}

/// A `not_null` of the whole model becomes part of each column that it names, so no engine would
/// notice a wrong name. The names are left as the columns spell them.
fn bind_not_null(reader: &mut Reader, columns: &[ContractColumn], constraints: &mut [Constraint]) {
    let syntax = reader.syntax;
    for constraint in constraints.iter_mut().filter(|it| it.rule == Rule::NotNull) {
        if constraint.columns.is_empty() {
            reader.refuse("constraints", "has a `not_null` without `columns`");
        }
        for name in &mut constraint.columns {
            // A column with `quote: true` keeps its case, and the constraint has no such setting.
            let exact = columns.iter().find(|it| syntax.same_name(&it.name, name));
            let quoted = || columns.iter().find(|it| it.name.eq_ignore_ascii_case(name));
            match exact.or_else(quoted) {
                Some(column) => name.clone_from(&column.name),
                None => reader.refuse(
                    "constraints",
                    format!("has a `not_null` on `{name}`, which the contract lacks"),
                ),
            }
        }
    }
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
        match column_clause(reader, &given) {
            Some(clause) => constraints.push(Constraint {
                name: None,
                columns: vec![name.clone()],
                rule: Rule::Custom(clause),
            }),
            None => constraints.extend(constraint(reader, &given, vec![name.clone()])),
        }
    }

    ContractColumn {
        name,
        data_type,
        constraints,
    }
}

/// A column's constraint as one clause of the column, if its `expression` can stand nowhere else.
/// dbt writes that after the keyword, so it may be anything that follows a type, such as a default.
fn column_clause(reader: &mut Reader, given: &Value) -> Option<Fragment> {
    let expression = given.text("expression")?.trim().to_owned();
    let lower_case = expression.to_lowercase();
    let words: Vec<&str> = lower_case.split_whitespace().collect();

    let keyword = match (given.text("type")?.as_str(), &words[..]) {
        // The table's own constraint takes these, and keeps its name.
        ("unique", ["nulls", "distinct"] | ["nulls", "not", "distinct"])
        | ("primary_key", ["not", "deferrable", ..])
        | (_, []) => return None,
        ("primary_key", [first, ..]) if KEY_OPTIONS.contains(first) => return None,
        ("not_null", _) => "not null",
        ("unique", _) => "unique",
        ("primary_key", _) => "primary key",
        _ => return None,
    };
    Some(reader.fragment("expression", &format!("{keyword} {expression}")))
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
