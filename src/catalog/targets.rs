//! Serving one target from a catalog that was made under another.
//!
//! What the catalog says of a node's relation goes for that node under any name, unless the catalog
//! has that name too. A script checks each answer against the relation that it really reads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::renames::{self, Renames};
use super::{Catalog, Key};
use crate::ir::{Place, Placed};
use crate::sql::{Relation, Syntax};

impl Catalog {
    /// `places` has the names that the nodes have in this compile.
    pub fn follow(&mut self, places: &[Place], syntax: &'static Syntax) {
        let pairs = if self.places.is_empty() {
            self.pairs_by_name(places, syntax)
        } else {
            self.pairs_by_id(places)
        };

        let built = places.iter().filter(|it| it.what == Placed::Built);
        let built: FxHashSet<Key> = built.map(|it| it.relation.key(syntax)).collect();
        let mut moved = vec![];
        for (place, probed) in &pairs {
            let key = place.relation.key(syntax);
            let probed_key = probed.key(syntax);
            let Some(listed) = self.relations.get(&probed_key) else {
                continue;
            };

            let is_in_other_database = renames::databases_differ(probed, &place.relation);
            if !self.relations.contains_key(&key) || key == probed_key && is_in_other_database {
                moved.push((key, listed.clone()));
            }
        }

        for (key, listed) in moved {
            if built.contains(&key) {
                self.relations.remove(&key);
                self.counterparts.insert(key, listed);
            } else {
                // No run makes or drops a source, so even its existence carries over.
                self.relations.insert(key, listed);
            }
        }

        let queries = self.answers.keys().map(String::as_str);
        self.renames = Renames::new(&pairs, queries, syntax);
    }

    /// Each node that the catalog knows, with the name that it had there.
    fn pairs_by_id<'a>(&self, places: &'a [Place]) -> Vec<(&'a Place, Relation)> {
        let paired = |place: &'a Place| Some((place, self.places.get(&place.id)?.clone()));
        places.iter().filter_map(paired).collect()
    }

    /// The same for a catalog without ids. A node whose schema it lacks is taken to be the relation
    /// of its name in another schema.
    fn pairs_by_name<'a>(
        &self,
        places: &'a [Place],
        syntax: &Syntax,
    ) -> Vec<(&'a Place, Relation)> {
        let mut unclaimed = self.named_relations(syntax);
        let mut pairs = vec![];
        let mut settled_schemas = FxHashSet::default();
        for place in places {
            let key = place.relation.key(syntax);
            if let Some(probed) = unclaimed.remove(&key) {
                pairs.push((place, probed));
                settled_schemas.insert(key.0);
            }
        }

        let unsettled = |what: Placed| -> Vec<&'a Place> {
            let is_settled = |it: &Place| settled_schemas.contains(&it.relation.key(syntax).0);
            let of_kind = places.iter().filter(|it| it.what == what);
            of_kind.filter(|it| !is_settled(it)).collect()
        };
        if self.is_probed {
            pairs.extend(claim(&unsettled(Placed::Source), &mut unclaimed, syntax));
        } else {
            // A dump also has what the project never names, and a raw table often has a model's name.
            let sources = places.iter().filter(|it| it.what == Placed::Source);
            let raw: FxHashSet<String> = sources.map(|it| it.relation.key(syntax).0).collect();
            unclaimed.retain(|(schema, _), _| !raw.contains(schema));
        }
        pairs.extend(claim(&unsettled(Placed::Built), &mut unclaimed, syntax));
        pairs
    }

    /// The relations that the catalog lists, or that its queries read.
    fn named_relations(&self, syntax: &Syntax) -> FxHashMap<Key, Relation> {
        let mut named = FxHashMap::default();
        for key in self.relations.keys() {
            let relation = Relation {
                schema: key.0.clone(),
                identifier: key.1.clone(),
                ..Relation::default()
            };
            named.insert(key.clone(), relation);
        }
        for query in self.answers.keys() {
            for relation in renames::relations_read(query, syntax) {
                named.insert(relation.key(syntax), relation);
            }
        }
        named
    }
}

/// Pairs each node with a relation of its name. Of several, it takes the one in the schema that has
/// most of its neighbours' names, and none if that is a tie.
fn claim<'a>(
    places: &[&'a Place],
    unclaimed: &mut FxHashMap<Key, Relation>,
    syntax: &Syntax,
) -> Vec<(&'a Place, Relation)> {
    let mut schemas_by_name: FxHashMap<String, Vec<String>> = FxHashMap::default();
    for (schema, name) in unclaimed.keys().cloned() {
        schemas_by_name.entry(name).or_default().push(schema);
    }
    let schemas_with = |name: &str| schemas_by_name.get(name).into_iter().flatten();

    let mut votes: FxHashMap<(String, &String), usize> = FxHashMap::default();
    for place in places {
        let (own, name) = place.relation.key(syntax);
        for schema in schemas_with(&name) {
            *votes.entry((own.clone(), schema)).or_default() += 1;
        }
    }

    let mut pairs = vec![];
    for &place in places {
        let (own, name) = place.relation.key(syntax);
        let scored = schemas_with(&name).map(|schema| (votes[&(own.clone(), schema)], schema));
        if let Some(schema) = sole_best(scored.collect())
            && let Some(probed) = unclaimed.remove(&(schema.clone(), name))
        {
            pairs.push((place, probed));
        }
    }
    pairs
}

/// The item with the highest score, unless another has it too.
pub(super) fn sole_best<S: Ord + Copy, T>(mut scored: Vec<(S, T)>) -> Option<T> {
    scored.sort_by_key(|(score, _)| *score);
    let (best, item) = scored.pop()?;
    let is_tie = scored.last().is_some_and(|(score, _)| *score == best);
    (!is_tie).then_some(item)
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::catalog::tests::{described, parse};
    use crate::sql::tests::{postgres, shown};

    /// `name` is `database.schema.identifier`.
    pub fn place(id: &str, name: &str) -> Place {
        let parts: Vec<&str> = name.split('.').collect();
        let what = match id.split('.').next() {
            Some("source") => Placed::Source,
            Some("model") => Placed::Built,
            _ => Placed::Target,
        };
        let relation = Relation {
            database: parts[0].into(),
            schema: parts[1].into(),
            identifier: parts[2].into(),
            ..Relation::default()
        };
        Place {
            id: id.into(),
            what,
            relation,
        }
    }

    /// The columns that the model `orders` takes over, if it has this name.
    fn followed(text: &str, name: &str) -> Option<String> {
        let mut catalog = parse(text).unwrap();
        let places = [
            place("model.p.orders", name),
            place("source.p.raw.x", "db.raw.x"),
        ];
        catalog.follow(&places, postgres());
        let listed = catalog.counterpart(&places[0].relation, postgres())?;
        Some(shown(listed.columns.as_ref()?))
    }

    const PROBED: &str = r#"{"delsert_catalog": 1, "answers": [], "relations": [
        {"schema": "prod", "name": "orders", "kind": "table", "columns": [["a", "text"]]},
        {"schema": "prod_raw", "name": "x", "kind": "view", "columns": [["b", "text"]]},
        {"schema": "other", "name": "orders", "kind": "table", "columns": [["c", "text"]]}], "nodes": [
        {"id": "model.p.orders", "database": "db", "schema": "prod", "name": "orders"},
        {"id": "source.p.raw.x", "database": "db", "schema": "prod_raw", "name": "x"}]}"#;

    #[test]
    fn a_node_is_followed_to_any_name_that_the_catalog_lacks() {
        assert_eq!(followed(PROBED, "db.dev.my_orders").unwrap(), "a text");
        assert_eq!(followed(PROBED, "dev.prod.orders").unwrap(), "a text");
        assert_eq!(followed(PROBED, "db.prod.orders"), None);
        assert_eq!(followed(PROBED, "db.other.orders"), None);
    }

    #[test]
    fn only_a_source_takes_its_existence_along() {
        let mut catalog = parse(PROBED).unwrap();
        let places = [
            place("model.p.orders", "dev.prod.orders"),
            place("source.p.raw.x", "dev.raw.x"),
        ];
        catalog.follow(&places, postgres());
        assert_eq!(described(&catalog, "raw", "x"), "view (b text)");
        assert_eq!(described(&catalog, "prod", "orders"), "unknown");
    }

    #[test]
    fn a_dump_is_followed_where_one_schema_fits() {
        let dump = "create table prod.orders (a text); create table raw.orders (b text);";
        assert_eq!(followed(dump, "db.dev.orders").unwrap(), "a text");

        let ambiguous = format!("{dump} create table ann.orders (c text);");
        assert_eq!(followed(&ambiguous, "db.dev.orders"), None);
    }
}
