//! A foreign key refers to a model whose load deletes the rows that it replaces.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Hazard;
use super::stored::has_history;
use crate::compile::Compiled;
use crate::diff::change::Change;
use crate::diff::reach::Versions;
use crate::diff::snapshot::facts::Constraint;
use crate::diff::snapshot::{Header, Snapshot};
use crate::ir::ForeignTable;
use crate::ir::spec::{self, LoadMethod, Rule};
use crate::lineage::relation_named;
use crate::manifest::{Manifest, Node};
use crate::sql::scan::{Scanner, Token, name_at};

/// The model that builds `table`, if its load deletes the stored rows that come again. A foreign
/// key forbids that, even if the next statement puts them back.
pub(in crate::diff) fn deleting_parent<'m>(
    table: &ForeignTable,
    manifest: &'m Manifest,
) -> Option<&'m Node> {
    let id = match table {
        ForeignTable::Relation(relation) if !relation.schema.is_empty() => {
            manifest.builder(relation)
        }
        ForeignTable::Relation(relation) => {
            let name = [relation.stored(manifest.dialect.syntax()).identifier];
            manifest.builder(&relation_named(&name, manifest))
        }
        ForeignTable::Written(sql) => {
            let syntax = manifest.dialect.syntax();
            let tokens: Vec<Token> = Scanner::new(sql, syntax).flatten().collect();
            manifest.builder(&relation_named(&name_at(&tokens, 0, syntax), manifest))
        }
    };

    let parent = &manifest[id?];
    let model = parent.spec.incremental().filter(|it| !it.is_refreshed)?;
    let deletes = match model.load {
        LoadMethod::DeleteInsert => !model.key.is_empty(),
        LoadMethod::ReplaceWindow(_) => true,
        LoadMethod::Append | LoadMethod::Merge(_) => false,
    };
    deletes.then_some(parent)
}

/// The hazard is on the child if its key is new, and else on the parent that has begun to delete.
pub(super) fn find(changes: &mut [Change], whole: Versions, manifest: &Manifest) {
    let mut keys = vec![];
    for compiled in whole.compiled {
        let contract = manifest[compiled.id].spec.contract.iter();
        for constraint in contract.flat_map(spec::Contract::all_constraints) {
            if let Some(table) = referred_table(constraint, compiled)
                && let Some(parent) = deleting_parent(&table, manifest)
            {
                keys.push((&manifest[compiled.id], constraint, parent));
            }
        }
    }
    if keys.is_empty() {
        return;
    }

    let old = whole.old.by_node();
    let new = whole.new.by_node();
    let mut found: FxHashMap<String, Vec<Hazard>> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    for (child, constraint, parent) in keys {
        let child_id = child.unique_id();
        let parent_id = parent.unique_id();
        let had_key = old
            .get(child_id.as_str())
            .is_some_and(|it| has_key(it, constraint));
        let loaded_alike = match (old.get(parent_id.as_str()), new.get(parent_id.as_str())) {
            (Some(was), Some(now)) => loads_alike(&was.header, &now.header),
            _ => false,
        };
        if had_key && loaded_alike || !seen.insert((child_id.clone(), parent_id.clone())) {
            continue;
        }
        let changed = if had_key { parent_id } else { child_id };
        found
            .entry(changed)
            .or_default()
            .push(hazard(child, parent));
    }

    for change in changes {
        if !change.only_layout && !change.is_only_reached {
            let hazards = found.remove(&change.snapshot.header.node);
            change.hazards.extend(hazards.unwrap_or_default());
        }
    }
}

fn referred_table(constraint: &spec::Constraint, compiled: &Compiled) -> Option<ForeignTable> {
    match &constraint.rule {
        Rule::ForeignKey { to, .. } => Some(compiled.foreign_table(to)),
        Rule::References(sql) => Some(ForeignTable::Written(sql.value.clone())),
        _ => None,
    }
}

fn has_key(snapshot: &Snapshot, key: &spec::Constraint) -> bool {
    let key = Constraint::from(key);
    let is_same = |it: &Constraint| it.kind == key.kind && it.expression == key.expression;
    snapshot.header.constraints().iter().any(is_same)
}

fn loads_alike(was: &Header, now: &Header) -> bool {
    has_history(was) && was.strategy == now.strategy && was.key.is_empty() == now.key.is_empty()
}

fn hazard(child: &Node, parent: &Node) -> Hazard {
    let child = child.label();
    let parent = parent.label();
    Hazard {
        name: "load-blocked",
        message: format!(
            "A load of {parent} deletes the rows that it replaces. Once the foreign key of {child} is \
             enforced, that fails for each row that the key refers to."
        ),
        advice: "Give the parent the `merge` strategy, or use a `relationships` test in place of the key.",
    }
}
