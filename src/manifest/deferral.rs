//! Reading the nodes that a run does not build from another environment.
//!
//! A node keeps its own relation, which `this` and `graph` show. Only `ref` gives the other one.
//! <https://docs.getdbt.com/reference/node-selection/defer>

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Manifest, Node, NodeId, index};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Feature;
use crate::ir::Assumption;
use crate::ir::spec::Materialization;
use crate::sql::{Relation, RelationKind};

/// The environment that a run defers to.
#[derive(Debug)]
pub struct Environment {
    /// What messages call it.
    pub label: String,
    /// Its enabled nodes, by dbt's id.
    pub nodes: FxHashMap<String, Counterpart>,
    /// The project under that target. dbt's manifest.json gives only names.
    pub manifest: Option<Arc<Manifest>>,
}

/// A node as the other environment has it.
#[derive(Debug)]
pub struct Counterpart {
    /// Its place in [`Environment::manifest`].
    pub id: Option<NodeId>,
    /// `None` for an ephemeral model.
    pub relation: Option<Relation>,
    /// The file of an external model.
    pub file: Option<PathBuf>,
    /// Why its relation is not known.
    pub error: Option<Diagnostic>,
}

/// What `ref` gives for a node that the run does not build.
#[derive(Debug)]
pub enum Deferred {
    There {
        relation: Relation,
        id: Option<NodeId>,
        /// It counts only while this target has no relation of its own.
        yields_to_own: bool,
    },
    /// This target's own, since the catalog lists it.
    Stored(RelationKind),
    /// This target's own, since the other environment has no such node.
    Unmatched,
    Unreadable(Box<Diagnostic>),
}

/// A relation's place, in a form that can be compared.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Address {
    schema: Schema,
    name: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Schema {
    database: String,
    name: String,
}

#[derive(Debug)]
pub struct Deferral {
    pub environment: Environment,
    /// Each relation of the other environment, with the node that is read from it, if one is.
    relations: FxHashMap<Address, Option<NodeId>>,
    /// The schemas that only the other environment builds in.
    schemas: FxHashSet<Schema>,
    files: FxHashSet<PathBuf>,
}

impl Environment {
    /// That of the same project under another target.
    pub fn of_target(label: String, other: Arc<Manifest>) -> Self {
        let mut nodes = FxHashMap::default();
        for id in other.ids() {
            let node = &other[id];
            if node.enabled && (is_deferrable(node) || node.kind() == Kind::Test) {
                let counterpart = Counterpart {
                    id: Some(id),
                    relation: (!node.is_ephemeral()).then(|| node.relation.clone()),
                    file: other.replaced_file(node),
                    error: node.errors.first().cloned(),
                };
                nodes.insert(node.unique_id(), counterpart);
            }
        }
        Self {
            label,
            nodes,
            manifest: Some(other),
        }
    }
}

fn is_deferrable(node: &Node) -> bool {
    matches!(
        node.kind(),
        Kind::Model | Kind::Seed | Kind::Snapshot | Kind::Function
    )
}

impl Node {
    /// The relation that `ref` gives.
    pub fn read_relation(&self) -> &Relation {
        match self.deferred.as_deref() {
            Some(Deferred::There { relation, .. }) => relation,
            _ => &self.relation,
        }
    }

    /// Whether `ref` gives its relation in another environment.
    pub fn is_deferred(&self) -> bool {
        matches!(self.deferred.as_deref(), Some(Deferred::There { .. }))
    }

    /// What the choice of [`Self::read_relation`] took for granted.
    pub fn assumption_of_ref(&self) -> Result<Option<Assumption>> {
        Ok(match self.deferred.as_deref() {
            Some(Deferred::Unreadable(error)) => return Err((**error).clone()),
            Some(Deferred::Stored(kind)) => {
                Some(Assumption::Kind(self.relation.clone(), Some(*kind)))
            }
            Some(Deferred::There {
                yields_to_own: true,
                ..
            }) => Some(Assumption::Unbuilt(self.relation.clone())),
            _ => None,
        })
    }
}

/// The kind of a relation in this target, if it is there.
type Stored<'a> = &'a dyn Fn(&Relation) -> Option<RelationKind>;

impl Manifest {
    /// Defers each node that is not `selected`. `stored` tells which relations this target has, and
    /// is `None` under `--favor-state`, when that does not matter.
    pub fn defer(&mut self, environment: Environment, selected: &[bool], stored: Option<Stored>) {
        let mut relations = FxHashMap::default();
        for other in environment.nodes.values().filter(|it| it.error.is_none()) {
            if let Some(relation) = &other.relation
                && self.is_in_reach(relation, &environment)
            {
                relations.insert(self.address(relation), None);
            }
        }

        for id in self.ids() {
            let node = &self[id];
            // As in dbt, an ephemeral model is inlined whatever it is there.
            if selected[id.0] || !node.enabled || !is_deferrable(node) || node.is_ephemeral() {
                continue;
            }
            let counterpart = environment.nodes.get(&node.unique_id());
            if counterpart.is_some_and(|it| it.relation.is_none()) && node.kind() == Kind::Model {
                self.nodes[id.0].spec.materialization = Materialization::Ephemeral;
                continue;
            }

            let deferred = self.choose(node, &environment, stored);
            if let Deferred::There { relation, .. } = &deferred {
                relations.insert(self.address(relation), node.builds().map(|_| id));
            }
            self.nodes[id.0].deferred = Some(Box::new(deferred));
        }

        let mut schemas: FxHashSet<Schema> = relations.keys().map(|it| it.schema.clone()).collect();
        for node in &self.nodes {
            if node.enabled && node.kind() != Kind::Source {
                schemas.remove(&self.address(&node.relation).schema);
            }
        }

        let counterparts = environment.nodes.values();
        self.deferral = Some(Deferral {
            files: counterparts.filter_map(|it| it.file.clone()).collect(),
            environment,
            relations,
            schemas,
        });
    }

    fn choose(&self, node: &Node, environment: &Environment, stored: Option<Stored>) -> Deferred {
        let Some(Counterpart {
            id,
            relation: Some(relation),
            error,
            ..
        }) = environment.nodes.get(&node.unique_id())
        else {
            return Deferred::Unmatched;
        };
        let label = &environment.label;
        if let Some(error) = error {
            let note = format!("so the name of `{}` in {label} is not known", node.label());
            return Deferred::Unreadable(Box::new(error.clone().note(note, None)));
        }

        let has_choice =
            node.builds().is_some() && self.address(relation) != self.address(&node.relation);
        let stored = stored.filter(|_| has_choice);
        if let Some(kind) = stored.and_then(|stored| stored(&node.relation)) {
            return Deferred::Stored(kind);
        }
        if !self.is_in_reach(relation, environment) {
            let error = Diagnostic::error(format!(
                "`{}` is in another database in {label}, which a session of this target cannot read",
                node.label()
            ));
            let help = "select it too, or give this target a schema in that database; \
                        where databases are files, attach that one in this target's profile";
            return Deferred::Unreadable(Box::new(error.help(help)));
        }
        Deferred::There {
            relation: relation.clone(),
            id: *id,
            yields_to_own: stored.is_some(),
        }
    }

    /// Whether the name of a relation of the other environment means that relation here too.
    fn is_in_reach(&self, relation: &Relation, environment: &Environment) -> bool {
        if let Some(there) = environment
            .manifest
            .as_ref()
            .and_then(|it| it.file_of(relation))
            && let Some(here) = self.file_of(relation)
        {
            return here == there;
        }
        self.is_in_own_database(relation)
            || self.dialect.facts().reads_any_database
            || self
                .dialect
                .attached_file(&self.profile.session, relation)
                .is_some()
    }

    fn is_in_own_database(&self, relation: &Relation) -> bool {
        let own = &self.profile.database;
        let database_of = |relation: &Relation| self.address(relation).schema.database;
        own.is_empty() || database_of(relation) == database_of(&Relation::default())
    }

    /// The file in which a session finds the relation, if the engine has files and the profile names it.
    fn file_of(&self, relation: &Relation) -> Option<PathBuf> {
        let file = match self.dialect.attached_file(&self.profile.session, relation) {
            Some(attached) => attached,
            None if self.is_in_own_database(relation) => self.database_file()?,
            None => return None,
        };
        std::path::absolute(file).ok()
    }

    fn address(&self, relation: &Relation) -> Address {
        let syntax = self.dialect.syntax();
        let database = match relation.database.as_str() {
            _ if !self.dialect.facts().names_databases => "",
            "" => &self.profile.database,
            named => named,
        };
        let (schema, name) = relation.key(syntax);
        let schema = Schema {
            database: database.trim_matches(syntax.quote).to_lowercase(),
            name: schema,
        };
        Address { schema, name }
    }

    /// The node that `ref` reads from this relation of the other environment.
    pub(super) fn deferred_to(&self, relation: &Relation) -> Option<NodeId> {
        let relations = &self.deferral.as_ref()?.relations;
        *relations.get(&self.address(relation))?
    }

    /// Whether the other environment builds the relation, or is alone in building in its schema.
    pub fn belongs_elsewhere(&self, relation: &Relation) -> bool {
        let Some(deferral) = &self.deferral else {
            return false;
        };
        let address = self.address(relation);
        deferral.relations.contains_key(&address) || deferral.schemas.contains(&address.schema)
    }

    /// The file that the node would write, if it is one of the other environment's.
    pub fn file_elsewhere(&self, node: &Node) -> Option<PathBuf> {
        let files = &self.deferral.as_ref()?.files;
        self.replaced_file(node).filter(|file| files.contains(file))
    }

    /// Whether a view on the relation can stop a rebuild of it.
    pub fn is_pinned_by_views(&self, relation: &Relation) -> bool {
        self.dialect.has(Feature::GuardingViews) && self.is_in_own_database(relation)
    }

    fn replaced_file(&self, node: &Node) -> Option<PathBuf> {
        std::path::absolute(index::replaced_file(node, &self.profile)?).ok()
    }
}
