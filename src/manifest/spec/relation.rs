//! Reading what goes with a relation: its indexes, grants, descriptions and hooks.

use super::reader::{Reader, is_text_or_number, stored_name_of_entry};
use crate::ir::spec::{Description, Grant, Hook, Hooks, IndexSpec, Materialization, Origin, Spec};
use crate::jinja::{Fields, Value, python};
use crate::manifest::Node;
use crate::sql::RelationKind;
use crate::sql::edit::{self, KeyPart};

/// Adds the settings that apply to the kind of relation which the node builds.
///
/// The others are not even checked, since a project sets them for whole folders.
pub(super) fn read(reader: &mut Reader, spec: &mut Spec) {
    let built = spec.builds();
    let kind = match &spec.materialization {
        Materialization::DataTest(test) => test.storage.kind(true),
        _ => built,
    };

    if let Some(kind) = kind {
        if kind != RelationKind::View {
            spec.indexes = indexes(reader);
        }
        spec.unlogged = reader.flag("unlogged") == Some(true) && kind == RelationKind::Table;
    }
    if built.is_some() {
        spec.grants = grants(reader);
        spec.descriptions = descriptions(reader);
    }

    // Some adapters store a function's description whatever `persist_docs` says.
    if spec.function().is_some()
        && let Some(template) = reader.node.properties.text("description")
    {
        spec.descriptions.push(Description {
            column: None,
            template,
        });
    }
}

fn indexes(reader: &mut Reader) -> Vec<IndexSpec> {
    let mut indexes = vec![];
    for entry in reader.node.settings.list("indexes") {
        let mut columns = vec![];
        for text in entry.texts("columns") {
            columns.extend(index_parts(reader, &text));
        }

        let method = entry.text("type").filter(|method| !method.is_empty());
        let method = method.map(|method| method.to_lowercase());
        if columns.is_empty() || !method.as_deref().is_none_or(is_method_name) {
            let why = "takes a list of `{columns: [...], unique: false, type: btree}`";
            reader.refuse("indexes", why);
            continue;
        }

        indexes.push(IndexSpec {
            columns,
            unique: reader.inner_flag("indexes", &entry, "unique") == Some(true),
            method,
        });
    }
    indexes
}

fn index_parts(reader: &mut Reader, text: &str) -> Vec<KeyPart> {
    match edit::key_parts(text, reader.syntax) {
        Ok(parts) if parts.iter().all(|part| matches!(part, KeyPart::Column(_))) => parts,
        // The text stays in one piece, since it may end in an ordering or an operator class.
        _ => vec![KeyPart::Expression(reader.fragment("indexes", text).value)],
    }
}

/// A method goes into the script without quotes.
fn is_method_name(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn grants(reader: &mut Reader) -> Vec<Grant> {
    let mut grants: Vec<Grant> = vec![];
    for (privilege, roles) in reader.mapping("grants").entries() {
        let privilege = privilege.to_string();
        if !is_privilege_name(&privilege) {
            reader.refuse("grants", format!("cannot have the privilege `{privilege}`"));
            continue;
        }

        // `SELECT` and `select` are one privilege, which has the roles of both.
        let privilege = privilege.to_lowercase();
        let roles = role_names(reader, &roles);
        match grants.iter_mut().find(|it| it.privilege == privilege) {
            Some(earlier) => earlier.roles.extend(roles),
            None => grants.push(Grant { privilege, roles }),
        }
    }
    grants
}

fn role_names(reader: &mut Reader, roles: &Value) -> Vec<String> {
    let mut names = vec![];
    for role in roles.items() {
        let name = role.to_string();
        if !is_text_or_number(&role) || name.is_empty() {
            reader.refuse("grants", format!("cannot have the role {role:?}"));
        }
        names.push(name);
    }
    names
}

/// A privilege goes into the script without quotes.
fn is_privilege_name(text: &str) -> bool {
    !text.trim().is_empty() && text.chars().all(|c| c.is_ascii_alphabetic() || c == ' ')
}

fn descriptions(reader: &mut Reader) -> Vec<Description> {
    let persisted = reader.mapping("persist_docs");
    let entry = &reader.node.properties;

    let mut descriptions = vec![];
    if persisted.is_on("relation") {
        descriptions.push(Description {
            column: None,
            template: entry.text("description").unwrap_or_default(),
        });
    }
    if persisted.is_on("columns") {
        for column in entry.list("columns") {
            descriptions.push(Description {
                column: Some(stored_name_of_entry(&column, reader.syntax)),
                template: column.text("description").unwrap_or_default(),
            });
        }
    }
    descriptions
}

pub(super) fn hooks(node: &Node) -> Hooks {
    let under = |origin: Origin| {
        let given = node.settings.list(origin.0);
        given.iter().map(|hook| read_hook(hook, origin)).collect()
    };
    Hooks {
        pre: under(Origin::PRE_HOOK),
        header: under(Origin::SQL_HEADER),
        post: under(Origin::POST_HOOK),
    }
}

/// Reads a hook that is given as text, as a dict, or as the JSON that `after_commit` makes.
pub fn read_hook(given: &Value, origin: Origin) -> Hook {
    let hook = decoded_json(given).unwrap_or_else(|| given.clone());
    let transaction = hook.field("transaction");
    Hook {
        template: hook.text("sql").unwrap_or_else(|| hook.to_string()),
        in_transaction: transaction.is_none_or(|inside| inside.is_true()),
        origin,
    }
}

fn decoded_json(given: &Value) -> Option<Value> {
    let text = given.as_str()?;
    if !text.trim_start().starts_with("{\"") {
        return None;
    }
    let json = serde_json::from_str(text).ok()?;
    Some(python::from_json(&json))
}
