//! What the catalog says of a relation that the project builds, against what its query shows.
//!
//! A probe's answer outranks an inference, since the engine gave it. But it is about the relation
//! as it was last built, so it gives way where the project proves that it is behind.

use std::collections::BTreeSet;

use twox_hash::XxHash3_128;

use super::doubt::{self, have_same_names};
use super::host::NodeHost;
use super::{Body, Compiler, Finished, Wanted, alterations};
use crate::ir::{Place, Placed};
use crate::manifest::{Kind, Manifest};
use crate::sql::scan::{self, Token};
use crate::sql::{Column, Columns, Relation, Syntax};

/// The names of the target, and of the sources and all that the project builds.
pub fn places(manifest: &Manifest) -> Vec<Place> {
    let syntax = manifest.dialect.syntax();
    let home = Relation {
        database: manifest.profile.database.clone(),
        schema: manifest.profile.schema.clone(),
        ..Relation::default()
    };
    let mut places = vec![Place {
        id: "target".to_owned(),
        what: Placed::Target,
        relation: home,
    }];

    for node in manifest.nodes.iter().filter(|node| node.enabled) {
        let what = match node.builds() {
            Some(_) => Placed::Built,
            None if node.kind() == Kind::Source => Placed::Source,
            None => continue,
        };
        places.push(Place {
            id: node.unique_id(),
            what,
            relation: node.read_relation().stored(syntax),
        });
    }
    places
}

/// A digest of the files that decide a node's columns: its own, and those upstream. The probe
/// records it. It does not depend on the catalog, which a probe is often made without.
pub(super) fn version(host: &NodeHost, columns: Option<&Columns>) -> u64 {
    let node = host.node();
    let mut version = 0;
    let mut add = |bytes: &[u8]| version = XxHash3_128::oneshot_with_seed(version, bytes) as u64;

    add(node.name.as_bytes());
    if let Some(template) = node.template() {
        add(template.source().as_bytes());
    }
    if is_declared(host) {
        for column in columns.into_iter().flat_map(|it| it.iter()) {
            add(column.name.as_bytes());
            add(column
                .data_type
                .as_ref()
                .map_or("", |it| it.as_str())
                .as_bytes());
        }
    }
    for parent in node
        .parents
        .iter()
        .filter_map(|&id| host.compiler.finished(id))
    {
        add(&parent.version.to_le_bytes());
    }
    version
}

/// The versions of the nodes whose relations the next probe describes.
pub(super) fn versions_of(wanted: &Wanted, compiler: &Compiler) -> BTreeSet<u64> {
    let manifest = &compiler.manifest;
    let mut builders: Vec<_> = wanted
        .relations
        .iter()
        .filter_map(|it| manifest.builder(it))
        .collect();
    if wanted.all_built {
        builders.extend(manifest.ids().filter(|&id| manifest[id].builds().is_some()));
    }
    let finished = builders.into_iter().filter_map(|id| compiler.finished(id));
    finished.map(|it| it.version).collect()
}

/// Whether the script itself lists the columns, so that nothing is inferred.
fn is_declared(host: &NodeHost) -> bool {
    let spec = &host.node().spec;
    spec.seed().is_some() || spec.contract.is_some() && spec.stores_rows()
}

/// Corrects or completes the columns that a node offers to those downstream.
pub(super) fn apply(host: &NodeHost, body: &Body, finished: &mut Finished) {
    let node = host.node();
    // A staged run's answer is from before the node's build.
    if host.is_staged() || node.builds().is_none() || is_declared(host) {
        return;
    }
    // An incremental table is merged with its query by its own policy.
    if node.spec.may_run_incrementally() && !host.is_listed_elsewhere(&node.relation) {
        return;
    }
    let (Some(inferred), Some(listed)) = (&finished.columns, host.listed_columns(&node.relation))
    else {
        return;
    };

    let catalog = &host.compiler.catalog;
    let is_current = catalog.has_version(finished.version);
    if is_current == Some(false) {
        return;
    }

    if have_same_names(inferred, &listed) {
        // An incremental table may have kept a type that a first build would not give it.
        let outranks = catalog.is_probed && !node.spec.may_run_incrementally();
        finished.columns = Some(if outranks {
            listed
        } else {
            with_listed_types(inferred, &listed)
        });
    } else if is_current == Some(true) && may_be_current(host, body, inferred, &listed) {
        finished.columns = Some(listed);
        finished.doubt = Some(doubt::of_catalog(&node.relation));
    }
}

/// Fills in the types that are unknown.
fn with_listed_types(inferred: &Columns, listed: &Columns) -> Columns {
    let completed = |(own, listed): (&Column, &Column)| match own.data_type {
        Some(_) => own.clone(),
        None => listed.clone(),
    };
    inferred.iter().zip(listed.iter()).map(completed).collect()
}

/// Whether today's files can have built the `listed` columns. A probe may come between an edit and
/// the run that builds it.
fn may_be_current(host: &NodeHost, body: &Body, inferred: &Columns, listed: &Columns) -> bool {
    let syntax = host.syntax();
    if listed.len() != inferred.len() {
        let names: Vec<&str> = listed.names().collect();
        return names
            .split_at_checked(inferred.len())
            .is_some_and(|(own, added)| {
                inferred.names().eq(own.iter().copied())
                    && alterations::hooks_may_add(&host.compiler, host.id, added)
            });
    }

    let Body::Query(branches) = body else {
        return false;
    };
    let sql = branches.first().map_or("", |it| it.item.sql.as_str());
    let tokens = scan::scan(sql, syntax).unwrap_or_default();
    inferred.names().zip(listed.names()).all(|(ours, theirs)| {
        let has_moved = inferred.find(theirs, syntax).is_some();
        ours == theirs || !has_moved && may_be_misread(ours, theirs, &tokens, syntax)
    })
}

/// Whether the column that we have named `ours` may be the one that the engine names `theirs`.
fn may_be_misread(ours: &str, theirs: &str, tokens: &[Token], syntax: &Syntax) -> bool {
    let is = |token: &Token, name: &str| token.name(syntax).is_some_and(|it| it == name);
    let is_alias = tokens
        .windows(2)
        .any(|two| two[0].is("as") && is(&two[1], ours));
    let is_made_up = theirs.contains(|c: char| !c.is_alphanumeric() && c != '_');
    !is_alias && (is_made_up || tokens.iter().any(|token| is(token, theirs)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::DEFAULT;

    #[test]
    fn only_a_name_that_the_query_can_give_outranks_ours() {
        for (sql, ours, theirs, expected) in [
            ("select interval as period", "interval", "period", true),
            ("select n isnull", "isnull", "?column?", true),
            ("select a as b", "b", "a", false),
            ("select b", "b", "a", false),
        ] {
            let syntax = DEFAULT.syntax();
            let tokens = scan::scan(sql, syntax).unwrap();
            assert_eq!(
                may_be_misread(ours, theirs, &tokens, syntax),
                expected,
                "{sql}"
            );
        }
    }
}
