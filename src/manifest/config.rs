//! Reading a node's config into types. A value that is not allowed is an error at the line that set it.

use minijinja::value::ValueKind;

use super::Node;
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::ir::{HardDeletes, HistoryColumns};
use crate::jinja::{Fields, Library, Macro, Template, Value, python};
use crate::sql::Syntax;
use crate::sql::edit::{self, KeyPart};

/// Our own settings, under `meta: {delsert: ...}`.
const OWN_SETTINGS: [&str; 4] = ["null_keys", "key_index", "check_sql", "ignore_overrides"];

pub fn invalid(node: &Node, key: &str, message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("`{key}` of `{}` {message}", node.label())).at(node.locate(key))
}

fn value(node: &Node, key: &str) -> Option<Value> {
    if OWN_SETTINGS.contains(&key) {
        node.settings.get("meta")?.field("delsert")?.field(key)
    } else {
        node.settings.get(key).cloned()
    }
}

/// Refuses values that would otherwise be passed over, or taken for SQL.
pub fn check_shapes(node: &Node) -> Result<()> {
    choice(
        node,
        "access",
        &["private", "protected", "public"].map(|access| (access, ())),
    )?;
    if node
        .settings
        .get("contract")
        .is_some_and(|given| given.kind() != ValueKind::Map)
    {
        return Err(invalid(
            node,
            "contract",
            "must be a dict, such as `{enforced: true}`",
        ));
    }
    let lacks_sql = |hook: &Value| hook.kind() == ValueKind::Map && hook.field("sql").is_none();
    match ["pre_hook", "post_hook"]
        .into_iter()
        .find(|key| node.settings.list(key).iter().any(lacks_sql))
    {
        Some(key) => Err(invalid(node, key, "holds a dict without `sql`")),
        None => Ok(()),
    }
}

/// Spells the keys that take one of a few words in lower case, so that all who read them agree.
pub(super) fn fold_case(node: &mut Node, library: &Library) -> Result<()> {
    for key in [
        "incremental_strategy",
        "on_schema_change",
        "strategy",
        "batch_size",
        "hard_deletes",
        "check_cols",
    ] {
        let Some(written) = node
            .settings
            .get(key)
            .and_then(Value::as_str)
            .map(String::from)
        else {
            continue;
        };
        let folded = written.to_ascii_lowercase();
        if folded == written || key == "check_cols" && folded != "all" {
            continue;
        }
        node.settings.apply([(key.into(), folded.into())]);

        // To dbt, a strategy in other letters is the project's own.
        let name = match key {
            "incremental_strategy" => format!("get_incremental_{written}_sql"),
            "strategy" => format!("snapshot_{written}_strategy"),
            _ => continue,
        };
        if let Some(own) = library.of_project(&node.package, &name) {
            refuse_override(node, own)?;
        }
    }
    Ok(())
}

/// Fails for a macro of the project's that dbt would use for this node, unless the node says to do without it.
pub fn refuse_override(node: &Node, own: &Macro) -> Result<()> {
    if flag(node, "ignore_overrides")? == Some(true) {
        return Ok(());
    }

    let message = format!(
        "dbt builds this kind of node with the project's `{}`, which delsert's scripts cannot use",
        own.name
    );
    let help = "to build with delsert's own steps, set `+meta: {delsert: {ignore_overrides: true}}` in dbt_project.yml";
    Err(Diagnostic::error(message)
        .at(own.template.place())
        .help(help))
}

pub fn check_own_settings(node: &Node) -> Result<()> {
    let Some(own) = node
        .settings
        .get("meta")
        .and_then(|meta| meta.field("delsert"))
    else {
        return Ok(());
    };
    let unknown = own
        .entries()
        .into_iter()
        .map(|(key, _)| key.to_string())
        .find(|key| !OWN_SETTINGS.contains(&key.as_str()));
    match unknown.or((own.kind() != ValueKind::Map).then(|| own.to_string())) {
        Some(key) => Err(invalid(node, &key, "is not a setting of delsert")
            .help(format!("the settings are {}", listed(OWN_SETTINGS)))),
        None => Ok(()),
    }
}

pub fn flag(node: &Node, key: &str) -> Result<Option<bool>> {
    match value(node, key) {
        Some(given) if given.kind() == ValueKind::Bool => Ok(Some(given.is_true())),
        Some(given) => Err(invalid(node, key, format!("cannot be {given:?}"))
            .help("it takes `true` or `false`; add `| as_bool` to Jinja that gives text")),
        None => Ok(None),
    }
}

pub fn choice<T: Copy>(node: &Node, key: &str, allowed: &[(&str, T)]) -> Result<Option<T>> {
    let Some(given) = value(node, key).map(|given| given.to_string()) else {
        return Ok(None);
    };
    match allowed
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(&given))
    {
        Some((_, chosen)) => Ok(Some(*chosen)),
        None => Err(
            invalid(node, key, format!("cannot be `{given}`")).help(format!(
                "the allowed values are {}",
                listed(allowed.iter().map(|(name, _)| name))
            )),
        ),
    }
}

pub fn whole_number(node: &Node, key: &str) -> Result<Option<u32>> {
    value(node, key)
        .map(|given| {
            given
                .to_string()
                .parse()
                .map_err(|_| invalid(node, key, format!("must be a whole number, not `{given}`")))
        })
        .transpose()
}

pub fn required(node: &Node, key: &str, by: &str) -> Result<String> {
    node.settings
        .text(key)
        .ok_or_else(|| invalid(node, key, format!("is missing, and {by} needs it")))
}

pub fn dict(node: &Node, key: &str) -> Result<Vec<(String, Value)>> {
    match value(node, key) {
        Some(given) if given.kind() != ValueKind::Map => {
            Err(invalid(node, key, "must be a mapping"))
        }
        given => Ok(given
            .unwrap_or_default()
            .entries()
            .into_iter()
            .map(|(key, value)| (key.to_string(), value))
            .collect()),
    }
}

pub fn texts(node: &Node, key: &str) -> Result<Vec<String>> {
    let text = |item: Value| {
        item.as_str().map(String::from).ok_or_else(|| {
            invalid(
                node,
                key,
                format!("takes text or a list of texts, not `{item}`"),
            )
        })
    };
    node.settings
        .list(key)
        .into_iter()
        .map(text)
        .filter(|text| !text.as_ref().is_ok_and(|text| text.trim().is_empty()))
        .collect()
}

/// Columns or expressions, as `unique_key` takes them.
pub fn key(node: &Node, name: &str, syntax: &Syntax) -> Result<Vec<KeyPart>> {
    let parts = |text: &String| {
        edit::key_parts(text, syntax)
            .map_err(|fault| invalid(node, name, format!("cannot be `{text}`: {}", fault.message)))
    };
    Ok(texts(node, name)?
        .iter()
        .map(parts)
        .collect::<Result<Vec<_>>>()?
        .concat())
}

/// A piece of SQL that goes inside one of our statements, and so must be whole.
pub fn fragment(node: &Node, key: &str, sql: &str, syntax: &Syntax) -> Result<String> {
    match crate::sql::statements(sql, syntax).as_deref() {
        Ok([only]) => Ok(only.text.to_owned()),
        Ok(_) => Err(invalid(node, key, "must be one expression")),
        Err(fault) => Err(invalid(
            node,
            key,
            format!("is not valid SQL: {}", fault.message),
        )),
    }
}

#[derive(Debug)]
pub struct Hook {
    pub template: Template,
    pub in_transaction: bool,
}

impl Hook {
    /// The SQL and the `transaction` of a hook given as text, as a dict, or as the JSON that `after_commit` makes.
    pub fn parts(hook: &Value) -> (String, bool) {
        let decoded = hook
            .as_str()
            .filter(|text| text.trim_start().starts_with("{\""))
            .and_then(|text| serde_json::from_str(text).ok());
        let hook = decoded.as_ref().map_or(hook.clone(), python::from_json);
        (
            hook.text("sql").unwrap_or_else(|| hook.to_string()),
            hook.field("transaction")
                .is_none_or(|inside| inside.is_true()),
        )
    }
}

pub fn hooks(node: &Node, key: &str) -> Vec<Hook> {
    let hook = |given: &Value| {
        let (sql, in_transaction) = Hook::parts(given);
        Hook {
            template: Template::detached(sql, node.locate(key)),
            in_transaction,
        }
    };
    node.settings.list(key).iter().map(hook).collect()
}

pub fn has_contract(node: &Node) -> bool {
    node.settings
        .get("contract")
        .and_then(|contract| contract.field("enforced"))
        .is_some_and(|enforced| enforced.is_true())
}

/// The stored name of a column's YAML entry.
pub fn column_name(entry: &Value, syntax: &Syntax) -> String {
    let name = entry.text("name").unwrap_or_default();
    match name
        .strip_prefix(syntax.quote)
        .and_then(|rest| rest.strip_suffix(syntax.quote))
    {
        Some(quoted) => quoted.to_owned(),
        None => syntax.stored(
            &name,
            entry.field("quote").is_some_and(|quote| quote.is_true()),
        ),
    }
}

/// A column's `data_type`, with dbt's one alias resolved.
pub fn contract_type(node: &Node, entry: &Value) -> Option<String> {
    let aliases = node
        .settings
        .get("contract")
        .and_then(|contract| contract.field("alias_types"))
        .is_none_or(|on| on.is_true());
    entry.text("data_type").map(|name| {
        if aliases && name.eq_ignore_ascii_case("string") {
            "text".into()
        } else {
            name
        }
    })
}

/// The `to` of each foreign key, as written and as a template.
pub fn foreign_key_targets(node: &Node) -> Vec<(String, Template)> {
    if !has_contract(node) {
        return vec![];
    }
    let template = |to: &String| {
        Template::detached(
            if to.contains('(') {
                format!("{{{{ {to} }}}}")
            } else {
                to.clone()
            },
            node.locate("foreign_key"),
        )
    };
    let owners = node
        .properties
        .list("columns")
        .into_iter()
        .chain([node.properties.clone()]);
    owners
        .flat_map(|owner| owner.list("constraints"))
        .filter_map(|constraint| constraint.text("to"))
        .map(|to| (to.clone(), template(&to)))
        .collect()
}

pub fn history_columns(node: &Node, syntax: &Syntax) -> Result<HistoryColumns> {
    let modes = [
        ("ignore", HardDeletes::Ignore),
        ("invalidate", HardDeletes::Invalidate),
        ("new_record", HardDeletes::NewRecord),
    ];
    let older = flag(node, "invalidate_hard_deletes")?
        .filter(|on| *on)
        .map(|_| HardDeletes::Invalidate);
    let hard_deletes = choice(node, "hard_deletes", &modes)?
        .or(older)
        .unwrap_or(HardDeletes::Ignore);
    let renamed = dict(node, "snapshot_meta_column_names")?;
    let name = |default: &str| {
        let given = renamed
            .iter()
            .find(|(key, name)| key == default && !name.is_none())
            .map(|(_, name)| name.clone());
        column_name(
            &crate::jinja::record([("name", given.unwrap_or(default.into()))]),
            syntax,
        )
    };
    let is_deleted = (hard_deletes == HardDeletes::NewRecord).then(|| name("dbt_is_deleted"));
    Ok(HistoryColumns {
        id: name("dbt_scd_id"),
        updated_at: name("dbt_updated_at"),
        valid_from: name("dbt_valid_from"),
        valid_to: name("dbt_valid_to"),
        is_deleted,
        hard_deletes,
    })
}
