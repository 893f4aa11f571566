//! A relation's columns and existence, answered from the project or the catalog, and checked again by the script.

use std::sync::Arc;

use super::Compiler;
use super::host::NodeHost;
use crate::diagnostic::{Diagnostic, Location, Result, locked};
use crate::dialect::Placeholders;
use crate::ir::Assumption;
use crate::ir::spec::{Origin, Seed};
use crate::ir::{Question, SchemaChange};
use crate::jinja::Mode;
use crate::live::Explored;
use crate::manifest::{NodeId, Resource};
use crate::seed::{CellType, Csv, Survey};
use crate::sql::{Column, Columns, Relation, RelationKind, types};

impl Compiler {
    pub(super) fn csv(&self, id: NodeId) -> Result<Option<Csv>> {
        let node = &self.manifest[id];
        let Resource::Seed(on_disk) = &node.resource else {
            return Ok(None);
        };
        let delimiter = node.spec.seed().and_then(|seed| seed.delimiter);
        Ok(Some(Csv {
            on_disk: on_disk.clone(),
            shown: node.place.file.path.clone(),
            delimiter,
        }))
    }

    pub(super) fn survey(&self, id: NodeId, csv: &Csv) -> Result<Arc<Survey>> {
        self.surveys[id.0]
            .get_or_init(|| csv.survey().map(Arc::new))
            .clone()
    }

    /// A seed's columns, with the types that its table gets.
    pub(super) fn seed_columns(&self, id: NodeId, seed: &Seed, survey: &Survey) -> Result<Columns> {
        let (node, dialect) = (&self.manifest[id], self.manifest.dialect);
        let column = |(name, cell_type): &(String, _)| {
            let data_type = types::canonical(
                seed.type_of(name).unwrap_or(dialect.seed_type(*cell_type)),
                dialect.syntax(),
            );
            // Some engines would round.
            if *cell_type == CellType::Float
                && matches!(
                    types::standard_name(&data_type.to_lowercase()),
                    "smallint" | "integer" | "bigint"
                )
            {
                return Err(node.invalid(
                    Origin::COLUMN_TYPES,
                    format!("makes `{name}` a whole number, but it holds fractions"),
                ));
            }
            Ok(Column::new(
                &dialect.syntax().stored(name, seed.quotes_columns),
                Some(&data_type),
            ))
        };
        survey.columns.iter().map(column).collect()
    }
}

impl NodeHost {
    /// The node that builds a relation before this one runs.
    fn upstream_builder(&self, relation: &Relation) -> Option<NodeId> {
        let manifest = &self.compiler.manifest;
        let ephemeral = || {
            self.node()
                .parents
                .iter()
                .copied()
                .find(|&id| manifest[id].is_ephemeral() && manifest[id].relation == *relation)
        };
        let builder = manifest.builder(relation).or_else(ephemeral)?;
        let near =
            manifest.graph.before(self.id).iter().any(|&parent| {
                parent == builder || manifest.graph.before(parent).contains(&builder)
            });
        (near
            || manifest.graph.depth(builder) < manifest.graph.depth(self.id)
                && manifest.graph.is_ancestor(builder, self.id))
        .then_some(builder)
    }

    fn is_own(&self, relation: &Relation) -> bool {
        self.compiler.manifest.builder(relation) == Some(self.id)
    }

    fn inferred(&self, id: NodeId) -> Option<Columns> {
        self.compiler.finished[id.0].get()?.columns.clone()
    }

    fn listed_columns(&self, relation: &Relation) -> Option<Columns> {
        self.compiler
            .catalog
            .relation(relation, self.compiler.manifest.dialect.syntax())?
            .columns
    }

    /// For inference: the columns of what a query names.
    pub fn columns_named(&self, name: &[String]) -> Option<Columns> {
        let [.., schema, identifier] = name else {
            let inlined = locked(&self.state).inlined.clone();
            let is_named = |id: &NodeId| {
                [false, true].into_iter().any(|windowed| {
                    super::query::cte_name(&self.compiler, *id, windowed)
                        .trim_matches(['"', '`'])
                        .eq_ignore_ascii_case(&name[0])
                })
            };
            let input = inlined.into_iter().find(is_named)?;
            return self
                .inferred(input)
                .or_else(|| self.columns_of(&self.compiler.manifest[input].relation));
        };
        let database = name
            .len()
            .checked_sub(3)
            .map(|at| name[at].clone())
            .unwrap_or_default();
        self.columns_of(&Relation {
            database,
            schema: schema.clone(),
            identifier: identifier.clone(),
            quoting: Default::default(),
        })
    }

    fn columns_of(&self, relation: &Relation) -> Option<Columns> {
        if let Some(builder) = self.upstream_builder(relation) {
            // A table that keeps its rows may also keep columns that its model has lost.
            let spec = &self.compiler.manifest[builder].spec;
            let kept = spec.incremental().filter(|_| spec.keeps_rows());
            let (inferred, listed) = (self.inferred(builder), self.listed_columns(relation));
            return match (inferred, listed, kept) {
                (Some(inferred), Some(listed), Some(model)) => {
                    Some(self.as_stored(model.on_schema_change, &inferred, &listed))
                }
                (inferred, listed, _) => inferred.or(listed),
            };
        }
        let own = || {
            locked(&self.state)
                .own_columns
                .clone()
                .filter(|_| self.is_own(relation))
        };
        if locked(&self.state).after_build && !self.keeps_rows() {
            own().or_else(|| self.listed_columns(relation))
        } else {
            self.listed_columns(relation).or_else(own)
        }
    }

    /// The columns that an incremental table will have once its script has run.
    fn as_stored(&self, policy: SchemaChange, inferred: &Columns, listed: &Columns) -> Columns {
        let syntax = self.compiler.manifest.dialect.syntax();
        let kept = listed.iter().filter(|column| {
            policy != SchemaChange::SyncAllColumns || inferred.find(&column.name, syntax).is_some()
        });
        let added = inferred.iter().filter(|column| {
            matches!(
                policy,
                SchemaChange::AppendNewColumns | SchemaChange::SyncAllColumns
            ) && listed.find(&column.name, syntax).is_none()
        });
        kept.chain(added).cloned().collect()
    }

    fn unknown(&self, relation: &Relation, what: &str) -> Diagnostic {
        // If the node that builds it failed, that is the cause.
        if let Some(error) = self
            .upstream_builder(relation)
            .and_then(|id| self.compiler.finished[id.0].get()?.error.clone())
        {
            return error;
        }
        let help = "run `delsert probe | CLIENT > delsert-catalog.json`, or pass a schema dump with --catalog FILE";
        let built = self.compiler.manifest.builder(relation).is_some();
        // A macro that asks about one unrelated model is likely to walk them all.
        locked(&self.compiler.wanted).all_built |=
            built && self.upstream_builder(relation).is_none() && !self.is_own(relation);
        Diagnostic::error(format!("{what} not known without a database")).help(if built {
            format!("once {relation} is built, {help}")
        } else {
            help.to_owned()
        })
    }

    /// Renders a template on each way through it. Results that are the same on all ways become one.
    pub fn explore<T>(
        &self,
        place: &Location,
        same: impl Fn(&T, &T) -> bool,
        render: impl FnMut(Mode) -> Result<T>,
    ) -> Result<Explored<T>> {
        let mut explored = self.session.explore(place, render)?;
        let results = &mut explored.results;
        if results
            .iter()
            .all(|other| same(&other.item, &results[0].item))
        {
            results.truncate(1);
            results.iter_mut().for_each(|only| only.when.clear());
        }
        let depends = results.len() > 1
            || explored
                .effects
                .iter()
                .any(|effect| !effect.when.is_empty());
        if std::mem::take(&mut locked(&self.state).guessed_existence) && depends {
            let relation = &self.node().relation;
            self.want(relation);
            return Err(self.unknown(relation, &format!("whether {relation} exists is")));
        }
        Ok(explored)
    }

    fn want(&self, relation: &Relation) {
        locked(&self.compiler.wanted)
            .relations
            .push(relation.clone());
    }

    /// Whether the relation is made in this very script, so that nothing can be checked beforehand.
    fn is_being_built(&self, relation: &Relation) -> bool {
        self.is_own(relation)
            && locked(&self.state).after_build
            && !(self.keeps_rows() && self.session.decide(Question::Stored))
    }

    pub fn look_up_columns(&self, relation: &Relation) -> Result<Vec<Column>> {
        let builder = self
            .upstream_builder(relation)
            .map(|id| &self.compiler.manifest[id]);
        let is_ephemeral = builder.is_some_and(|node| node.is_ephemeral());
        if builder.is_none()
            || self
                .upstream_builder(relation)
                .and_then(|id| self.inferred(id))
                .is_none()
            || builder.is_some_and(|node| node.spec.incremental().is_some())
        {
            self.want(relation);
        }
        let new = self.is_being_built(relation);
        if !new
            && self.is_own(relation)
            && self.keeps_rows()
            && !self.session.decide(Question::Stored)
        {
            return Ok(vec![]);
        }
        let Some(columns) = self.columns_of(relation) else {
            let absent = self
                .compiler
                .catalog
                .relation(relation, self.compiler.manifest.dialect.syntax())
                .is_some_and(|listed| listed.kind.is_none());
            if !absent || builder.is_some() || new {
                return Err(self.unknown(relation, &format!("the columns of {relation} are")));
            }
            // As in dbt, a relation that is known not to exist has no columns.
            self.session
                .assume(Assumption::Kind(relation.clone(), None));
            return Ok(vec![]);
        };
        if !new && !is_ephemeral {
            self.session.assume(Assumption::Columns(
                relation.clone(),
                columns.names().map(String::from).collect(),
            ));
        }
        Ok(columns.to_vec())
    }

    pub fn look_up_type(&self, relation: &Relation, column: &str) -> Result<String> {
        let syntax = self.compiler.manifest.dialect.syntax();
        let type_in = |columns: Option<Columns>| {
            Some(
                columns?
                    .find(column, syntax)?
                    .data_type
                    .as_deref()?
                    .to_owned(),
            )
        };
        let (known, listed) = (
            type_in(self.columns_of(relation)),
            type_in(self.listed_columns(relation)),
        );
        if known.is_none() {
            self.want(relation);
        }
        let data_type = known.or(listed.clone()).ok_or_else(|| {
            self.unknown(relation, &format!("the type of {relation}.{column} is"))
        })?;
        let comparable = syntax.canonical_type_names
            || self.compiler.catalog.is_probed && listed.as_ref() == Some(&data_type);
        let is_ephemeral = self
            .upstream_builder(relation)
            .is_some_and(|id| self.compiler.manifest[id].is_ephemeral());
        if comparable && !is_ephemeral && !self.is_being_built(relation) {
            self.session.assume(Assumption::ColumnTypes(
                relation.clone(),
                vec![(column.into(), data_type.to_string())],
            ));
        }
        Ok(data_type)
    }

    pub fn look_up_kind(&self, relation: &Relation) -> Result<Option<RelationKind>> {
        let manifest = &self.compiler.manifest;
        if self.is_own(relation) {
            let is_table = self.node().builds() == Some(RelationKind::Table);
            if locked(&self.state).after_build && !self.keeps_rows() || self.pretence.is_some() {
                return Ok(self.node().builds());
            } else if self.keeps_rows()
                || is_table && manifest.dialect.facts().placeholders != Placeholders::Nowhere
            {
                return Ok(self
                    .session
                    .decide(Question::Stored)
                    .then_some(RelationKind::Table));
            } else if self
                .compiler
                .catalog
                .relation(relation, manifest.dialect.syntax())
                .is_none()
            {
                // The script cannot tell, but often the answer makes no difference. `explore` sees to that.
                locked(&self.state).guessed_existence = true;
                return Ok(self
                    .node()
                    .builds()
                    .filter(|_| self.session.decide(Question::Stored)));
            }
        }
        let builder = self
            .upstream_builder(relation)
            .or_else(|| manifest.builder(relation).filter(|_| self.ends_run()));
        let kind = match builder {
            Some(id) if manifest[id].is_ephemeral() => return Ok(None),
            Some(id) => manifest[id].builds(),
            None => {
                self.want(relation);
                let listed = self
                    .compiler
                    .catalog
                    .relation(relation, manifest.dialect.syntax());
                listed
                    .ok_or_else(|| {
                        self.unknown(relation, &format!("whether {relation} exists is"))
                    })?
                    .kind
            }
        };
        self.session
            .assume(Assumption::Kind(relation.clone(), kind));
        Ok(kind)
    }

    pub fn ends_run(&self) -> bool {
        matches!(
            self.node().resource,
            Resource::Hook(crate::manifest::Phase::RunEnd, _)
        )
    }
}
