//! The script of `delsert probe`, which only reads, and whose output is a catalog.

use rustc_hash::FxHashSet;

use crate::catalog;
use crate::compile::{self, Wanted};
use crate::dialect::standard;
use crate::ir::{Place, Probe};
use crate::manifest::{Graph, Kind, Manifest};
use crate::select::Selection;
use crate::sql::Relation;

/// A script that describes the selection's sources, and answers all that the compile asked.
pub fn probe(manifest: &Manifest, selection: &Selection, mut wanted: Wanted) -> String {
    wanted.relations.splice(..0, sources(manifest, selection));
    of_wanted(manifest, wanted, true)
}

pub(super) fn of_wanted(manifest: &Manifest, wanted: Wanted, serves_other_targets: bool) -> String {
    let dialect = manifest.dialect;
    let session = &manifest.profile.session;

    let mut relations = wanted.relations;
    if wanted.all_built {
        let built = manifest
            .nodes
            .iter()
            .filter(|node| node.enabled && node.builds().is_some());
        relations.extend(built.map(|node| node.relation.clone()));
    }
    let relations = distinct_as_stored(relations, manifest);

    let mut schemas = relations.iter().map(|relation| relation.schema.as_str());
    let queries: Vec<_> = wanted.queries.into_iter().collect();
    let versions: Vec<_> = wanted.versions.into_iter().collect();
    let mut places = vec![];
    if serves_other_targets {
        places = places_in(&relations, &queries, manifest);
    }
    let client = &dialect.facts().client;
    let [begin, end] = client.probe;
    [
        client.preamble,
        &dialect.connect(session, &mut schemas),
        begin,
        &dialect.probe_session(session),
        &standard::probe(dialect, &relations, &queries, &versions, &places),
        end,
    ]
    .concat()
}

/// The nodes that the catalog speaks of. A query may name just a schema, for which one node stands.
fn places_in(relations: &[Relation], queries: &[Probe], manifest: &Manifest) -> Vec<Place> {
    let syntax = manifest.dialect.syntax();
    let described: FxHashSet<_> = relations.iter().map(|it| it.key(syntax)).collect();
    let names = queries
        .iter()
        .flat_map(|it| catalog::names_in(&it.sql, syntax));
    let named: FxHashSet<String> = names.map(|it| it.to_lowercase()).collect();
    let is_named = |name: &str| !name.is_empty() && named.contains(&name.to_lowercase());

    let mut places = compile::places(manifest);
    // The target comes first, so that no node has to stand for its schema.
    places[1..].sort_by(|a, b| a.id.cmp(&b.id));

    let mut schemas = FxHashSet::default();
    places.retain(|Place { relation, .. }| {
        let is_first = schemas.insert((relation.database.clone(), relation.schema.clone()));
        described.contains(&relation.key(syntax))
            || is_named(&relation.identifier)
            || (is_first && (is_named(&relation.schema) || is_named(&relation.database)))
    });
    places
}

/// The sources that are selected, or upstream of a selected node.
fn sources(manifest: &Manifest, selection: &Selection) -> Vec<Relation> {
    let selected = selection.nodes.iter().copied();
    let upstream = Graph::reach(selected.clone(), usize::MAX, |id| &manifest[id].parents);

    upstream
        .into_iter()
        .chain(selected)
        .filter(|&id| manifest[id].kind() == Kind::Source)
        .map(|id| manifest[id].relation.clone())
        .collect()
}

/// Each relation once, in a stable order, and under the name that the database knows it by.
pub(super) fn distinct_as_stored(relations: Vec<Relation>, manifest: &Manifest) -> Vec<Relation> {
    let syntax = manifest.dialect.syntax();

    let mut distinct = vec![];
    for relation in relations {
        let mut stored = relation.stored(syntax);
        if stored.schema.is_empty() {
            stored.schema.clone_from(&manifest.profile.schema);
        }
        if !stored.identifier.is_empty() {
            distinct.push(stored);
        }
    }

    distinct.sort_by_cached_key(|relation| relation.key(syntax));
    distinct.dedup_by_key(|relation| relation.key(syntax));
    distinct
}
