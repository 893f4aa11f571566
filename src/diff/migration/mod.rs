//! From a diff to the steps that bring the stored relations in line with it.

mod additions;
mod chains;
mod columns;
mod orphans;
mod pairs;
mod relations;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Snapshot;
use super::hazards::is_dbt_snapshot;
use super::reach::{self, Finding, Versions};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::migration::{Alteration, Fact, Mark, Migration, Refusal, Stored};
use crate::lineage::relation_named;
use crate::manifest::{Graph, Kind, Manifest, NodeId};
use crate::options::Options;
use crate::select::Selection;
use crate::sql::{Relation, RelationKind, Syntax, digest};
use pairs::Pair;

/// The table of [marks](Mark), in each schema that needs one.
const MARKS: &str = "delsert_migrations";

/// The two versions of the whole project, and what the user asks for.
pub struct Request<'a> {
    pub versions: Versions<'a>,
    pub manifest: &'a Manifest,
    pub options: &'a Options,
    /// The nodes to migrate. The others only keep a renamed node from looking removed.
    pub selection: &'a Selection,
    pub allows_drops: bool,
    /// The old project was read from snapshots, which another target may have written.
    pub is_recorded: bool,
}

struct Planner<'a> {
    request: &'a Request<'a>,
    manifest: &'a Manifest,
    syntax: &'static Syntax,
    old: FxHashMap<&'a str, &'a Snapshot>,
    /// The old nodes that read each old node.
    old_readers: FxHashMap<&'a str, Vec<&'a Snapshot>>,
    findings: &'a FxHashMap<NodeId, Finding<'a>>,
    /// By node.
    selected: Vec<bool>,
    /// The node that now builds or names each relation.
    owners: FxHashMap<Key, NodeId>,
    /// The relations of removed nodes.
    orphans: Vec<(&'a Snapshot, Stored)>,
    migration: Migration,
}

/// A database with [`Relation::key`]. It is equal for two names of one relation.
type Key = (String, (String, String));

pub fn migration(request: &Request) -> Result<Migration> {
    let manifest = request.manifest;
    let selected = request.selection.by_node(manifest);
    let findings = reach::find(request.versions, manifest, &selected);
    let mut planner = Planner {
        request,
        manifest,
        syntax: manifest.dialect.syntax(),
        old: request.versions.old.by_node(),
        old_readers: old_readers(request),
        findings: &findings,
        selected,
        owners: FxHashMap::default(),
        orphans: vec![],
        migration: Migration::default(),
    };
    planner.find_owners();

    planner.refuse_other_target()?;

    let pairs = planner.pairs();
    let in_place = planner.rename_relations(&pairs);
    let mut foreign_keys = vec![];
    for pair in in_place {
        if planner.is_selected(pair) && planner.is_kept(pair) {
            foreign_keys.extend(planner.alter_table(pair)?);
        }
    }

    // A foreign key may need a key that another table has only just got.
    planner.migration.alterations.extend(foreign_keys);
    planner.drop_orphans(&pairs);
    Ok(planner.migration)
}

fn old_readers<'a>(request: &Request<'a>) -> FxHashMap<&'a str, Vec<&'a Snapshot>> {
    let syntax = request.manifest.dialect.syntax();
    let old = request.versions.old;
    let recorded = old.by_node();
    let mut builders = FxHashMap::default();
    for snapshot in old.of_nodes() {
        if let Some(relation) = &snapshot.header.relation {
            builders.insert(relation.as_str(), snapshot.header.node.as_str());
        }
    }

    let mut readers = FxHashMap::<_, Vec<_>>::default();
    for snapshot in old.of_nodes() {
        let mut parents: Vec<&str> = snapshot.header.parents.iter().map(String::as_str).collect();

        // An ephemeral model or a source has no snapshot, so the query has to tell what is behind it.
        if parents.iter().any(|it| !recorded.contains_key(it)) {
            for name in reach::relations_named(snapshot, syntax) {
                let relation = relation_named(&name, request.manifest).to_string();
                parents.extend(builders.get(relation.as_str()));
            }
        }
        for parent in parents {
            readers.entry(parent).or_default().push(snapshot);
        }
    }
    readers
}

impl Planner<'_> {
    fn key(&self, relation: &Relation) -> Key {
        // A source may state a database that no query would name.
        let own = &self.manifest.profile.database;
        let is_named =
            self.manifest.dialect.facts().names_databases && !relation.database.is_empty();
        let database = if is_named { &relation.database } else { own };
        (database.to_lowercase(), relation.key(self.syntax))
    }

    /// Where a source names what a node builds, the source is the owner, since it also forbids a rename.
    fn find_owners(&mut self) {
        for id in self.manifest.ids() {
            let node = &self.manifest[id];
            let key = self.key(&node.relation.stored(self.syntax));
            if node.kind() == Kind::Source {
                // A target that names no database may be in the one that the source names.
                if self.manifest.profile.database.is_empty() {
                    self.owners.insert((String::new(), key.1.clone()), id);
                }
                self.owners.insert(key, id);
            } else if node.enabled && node.spec.writes(true) {
                self.owners.entry(key).or_insert(id);
            }
        }
    }

    /// Snapshots of another target would make its tables look moved or orphaned, and a schema's name
    /// does not tell: `analytics_dev` may be a target's, or a custom schema of `analytics`. So a
    /// schema may be left only if a node that stays where it is shows that the target is the same.
    fn refuse_other_target(&self) -> Result<()> {
        if !self.request.is_recorded {
            return Ok(());
        }
        let schema_of = |stored: &Stored| stored.relation.schema.to_lowercase();
        let own = self.manifest.profile.schema.to_lowercase();
        let new = self.request.versions.new.by_node();

        let mut kept_schemas = FxHashSet::from_iter([own.clone()]);
        let mut leaving = vec![];
        for old in self.request.versions.old.of_nodes() {
            let Some(was) = self.stored(old) else {
                continue;
            };
            let schema = schema_of(&was);
            let now = new
                .get(old.header.node.as_str())
                .and_then(|it| self.stored(it));
            if now.is_none_or(|now| schema_of(&now) != schema) {
                leaving.push(was);
                continue;
            }

            // A schema that all targets share, as that of dbt snapshots often is, tells nothing.
            let is_ours = schema == own || old.header.target.is_some() && schema.starts_with(&own);
            if is_ours && !is_dbt_snapshot(&old.header) {
                return Ok(());
            }
            kept_schemas.insert(schema);
        }

        let Some(foreign) = leaving
            .iter()
            .find(|it| !kept_schemas.contains(&schema_of(it)))
        else {
            return Ok(());
        };
        let recorded = &foreign.relation;
        Err(Diagnostic::fatal(format!(
            "the snapshots may be of another target: they have {recorded}"
        ))
        .help("pass --base GIT_REV, which compiles both versions for this target"))
    }

    fn is_selected(&self, pair: &Pair) -> bool {
        self.selected[pair.id.0]
    }

    /// Whether the next run keeps the stored table, and does not build it anew.
    fn is_kept(&self, pair: &Pair) -> bool {
        let spec = &self.manifest[pair.id].spec;
        let keeps = spec.keeps_rows() || spec.seed().is_some() || spec.skips_existing;
        keeps && pair.was.kind == RelationKind::Table
    }

    fn leave(&mut self, what: String) {
        self.migration.left.push(what);
    }

    fn push(&mut self, alteration: Alteration) {
        self.migration.alterations.push(alteration);
    }

    fn engine(&self) -> &'static str {
        self.manifest.dialect.facts().name
    }

    /// Refuses to break a view that the project does not build. `id` is the relation's node, if it
    /// still has one.
    fn refuse_readers(
        &self,
        when: &[Fact],
        old: &Snapshot,
        id: Option<NodeId>,
        relation: &Relation,
        column: Option<&str>,
    ) -> Option<Refusal> {
        self.manifest.dialect.abilities().views?;

        // A view's text names only its parents, and what its ephemeral parents read.
        let children = |parent: NodeId| -> &[NodeId] {
            if Some(parent) == id || self.manifest[parent].is_ephemeral() {
                self.manifest.graph.children(parent)
            } else {
                &[]
            }
        };
        let mut except = vec![];
        for below in Graph::reach(id, usize::MAX, children) {
            let node = &self.manifest[below];
            if node.builds() == Some(RelationKind::View) {
                except.push(node.relation.stored(self.syntax));
            }
        }
        let old_readers = self.old_readers.get(old.header.node.as_str());
        for snapshot in old_readers.into_iter().flatten() {
            if let Some(stored) = self.stored(snapshot) {
                except.push(stored.relation);
            }
        }
        let mut seen = FxHashSet::default();
        except.retain(|view| seen.insert(self.key(view)));

        let what = match column {
            Some(column) => format!("{column} of {relation}"),
            None => relation.to_string(),
        };
        let read = Fact::Read {
            relation: relation.clone(),
            column: column.map(String::from),
            except,
        };
        Some(Refusal {
            when: [when, &[read]].concat(),
            message: format!("a view outside the project reads {what}; change or drop it first"),
        })
    }

    /// The mark of some renames, in the schema of `beside`. Its origin is a digest of the old nodes and
    /// all that was upstream of them, since the swap may have been made in any of those.
    fn mark(&self, beside: &Relation, mut names: Vec<String>, old: &[&Snapshot]) -> Mark {
        let mut origin = BTreeSet::new();
        let mut pending = old.to_vec();
        while let Some(Snapshot { header, .. }) = pending.pop() {
            let logic = header.digests.as_ref().map_or("", |it| &it.logic);
            let relation = header.relation.as_deref().unwrap_or_default();
            if origin.insert(format!("{} {relation} {logic}\n", header.node)) {
                pending.extend(
                    header
                        .parents
                        .iter()
                        .filter_map(|it| self.old.get(it.as_str())),
                );
            }
        }

        names.sort();
        Mark {
            table: beside.sibling(MARKS.into()),
            subject: digest(names.join("\n")),
            origin: digest(origin.into_iter().collect::<String>()),
        }
    }
}

/// Refuses a relation of another kind than it should be.
fn refuse_other_kind(when: &[Fact], stored: &Stored) -> Refusal {
    let kind = stored.kind.name().replace('_', " ");
    Refusal {
        when: [when, &[Fact::OtherKind(stored.clone())]].concat(),
        message: format!(
            "{} is not a {kind}, as the migration assumes",
            stored.relation
        ),
    }
}
