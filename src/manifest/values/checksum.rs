//! The checksums that dbt keeps of a node's file and of its contract.

use std::{fs, io};

use sha2::{Digest, Sha256};

use super::view::NodeView;
use super::{columns, dict, part};
use crate::jinja::{Fields, Value, fail, python};
use crate::manifest::Kind;
use crate::sql::hexadecimal;

/// dbt knows a larger seed only by its path.
const HASHED_SEED_BYTES: u64 = 1 << 20;

pub(super) fn of_file(node: &NodeView) -> Value {
    match read_checksum(node) {
        Ok((method, sum)) => named(method, &sum),
        Err(error) => fail(format!("cannot read {}: {error}", node.path)).into(),
    }
}

pub(super) fn named(method: &str, sum: &str) -> Value {
    dict([("name", method.into()), ("checksum", sum.into())])
}

/// The file is read again, since the text that we keep has its line endings changed.
fn read_checksum(node: &NodeView) -> io::Result<(&'static str, String)> {
    let path = node.package_dir().join(&node.path);
    if node.kind == Kind::Seed && fs::metadata(&path)?.len() > HASHED_SEED_BYTES {
        return Ok(("path", node.path.clone()));
    }
    Ok(("sha256", sha256(fs::read_to_string(path)?.trim())))
}

/// dbt hashes the columns and the constraints as Python prints them.
pub(super) fn of_contract(node: &NodeView, contract: &Value) -> Option<String> {
    let is_enforced = part(contract, "enforced").is_true();
    if node.kind != Kind::Model || node.entry_place.is_none() || !is_enforced {
        return None;
    }

    let mut described = columns::all(node).entries();
    described.sort_by_key(|(name, _)| name.to_string());
    let mut state = String::new();
    for (name, column) in described {
        let data_type = column.text("data_type").unwrap_or("None".into());
        let constraints = printed("ColumnLevelConstraint", &column.list("constraints"));
        state += &format!("|{name}{data_type}{constraints}");
    }

    let materialized = node.setting("materialized");
    if let Some(name @ ("table" | "incremental")) = materialized.as_str() {
        state += name;
        state += &printed("ModelLevelConstraint", &columns::of_model(&node.entry));
    }
    Some(sha256(&state))
}

fn printed(class: &str, constraints: &[Value]) -> String {
    let mut objects = vec![];
    for constraint in constraints {
        let mut fields = vec![];
        for (key, value) in constraint.entries() {
            fields.push(match key.as_str() {
                Some("type") => format!("type=<ConstraintType.{value}: '{value}'>"),
                _ => format!("{key}={}", python::repr(&value).unwrap_or_default()),
            });
        }
        objects.push(format!("{class}({})", fields.join(", ")));
    }
    format!("[{}]", objects.join(", "))
}

fn sha256(text: &str) -> String {
    hexadecimal(&Sha256::digest(text))
}
