//! Gathering the facts of a compiled node.

use std::collections::BTreeMap;

use twox_hash::XxHash3_128;

use super::facts::{
    Built, Compared, Constraint, ConstraintKind, Contract, Facts, FullRefresh, History, Index,
    Seed, Test,
};
use super::record::short_digest;
use super::{Snapshot, texts};
use crate::compile::{Body, Compiled};
use crate::diagnostic::Result;
use crate::ir::spec::{self, Fragment, Materialization, Rule, SnapshotStrategy, Spec};
use crate::manifest::{Manifest, Node, Resource, Subject};

/// `snapshot` has its body already.
pub(super) fn facts(
    snapshot: &Snapshot,
    compiled: &Compiled,
    manifest: &Manifest,
) -> Result<Facts> {
    let node = &manifest[compiled.id];
    let spec = &node.spec;

    let mut grants = BTreeMap::new();
    for grant in &spec.grants {
        grants.insert(grant.privilege.clone(), grant.roles.clone());
    }

    let predicates = spec.incremental().into_iter().flat_map(|it| &it.predicates);
    Ok(Facts {
        config: node.stated_config(manifest.dialect),
        builds: built(node, manifest),
        grants,
        access: spec.access,
        indexes: spec.indexes.iter().map(index).collect(),
        predicates: predicates.map(|it| it.value.clone()).collect(),
        contract: spec.contract.as_ref().map(contract),
        full_refresh: full_refresh(spec),
        history: history(spec, compiled),
        test: test(node, manifest),
        seed: seed(compiled)?,
        queries: texts::queries(compiled, &snapshot.body),
        texts: texts::others(compiled, &snapshot.rows, &snapshot.body),
    })
}

fn built(node: &Node, manifest: &Manifest) -> Option<Built> {
    let stored = node.relation.stored(manifest.dialect.syntax());
    let is_elsewhere = node.relation.database != manifest.profile.database;
    Some(Built {
        kind: node.builds()?,
        database: is_elsewhere.then_some(stored.database),
        schema: stored.schema,
        name: stored.identifier,
    })
}

fn index(index: &spec::IndexSpec) -> Index {
    let columns = index.columns.iter().map(|it| it.as_written().to_owned());
    Index {
        columns: columns.collect(),
        unique: index.unique,
        method: index.method.clone(),
    }
}

fn contract(contract: &spec::Contract) -> Contract {
    let mut types = BTreeMap::new();
    let mut constraints = vec![];
    for column in &contract.columns {
        types.insert(column.name.clone(), column.data_type.clone());
        for of_column in &column.constraints {
            constraints.push(Constraint {
                columns: vec![column.name.clone()],
                ..Constraint::from(of_column)
            });
        }
    }
    constraints.extend(contract.constraints.iter().map(Constraint::from));
    Contract { types, constraints }
}

impl From<&spec::Constraint> for Constraint {
    fn from(constraint: &spec::Constraint) -> Self {
        let (kind, expression) = match &constraint.rule {
            Rule::NotNull => (ConstraintKind::NotNull, None),
            Rule::PrimaryKey(options) => (ConstraintKind::PrimaryKey, text_of(options.as_ref())),
            Rule::Unique(options) => (ConstraintKind::Unique, text_of(options.as_ref())),
            Rule::Check(sql) => (ConstraintKind::Check, Some(sql.value.clone())),
            Rule::Custom(sql) => (ConstraintKind::Custom, Some(sql.value.clone())),
            Rule::References(sql) => (ConstraintKind::ForeignKey, Some(sql.value.clone())),
            Rule::ForeignKey { to, to_columns } => {
                let target = format!("{to} ({})", to_columns.value);
                (ConstraintKind::ForeignKey, Some(target))
            }
        };
        Self {
            kind,
            name: constraint.name.clone(),
            columns: constraint.columns.clone(),
            expression,
        }
    }
}

fn text_of(fragment: Option<&Fragment>) -> Option<String> {
    Some(fragment?.value.clone())
}

fn full_refresh(spec: &Spec) -> Option<FullRefresh> {
    if spec.incremental().is_some_and(|model| model.is_refreshed) {
        return Some(FullRefresh::Always);
    }
    spec.is_protected.then_some(FullRefresh::Never)
}

fn history(spec: &Spec, compiled: &Compiled) -> Option<History> {
    let snapshot = spec.snapshot()?;
    let Body::Snapshot(_, expressions) = &compiled.body else {
        return None;
    };

    let compares = match &snapshot.strategy {
        SnapshotStrategy::Timestamp => Compared::UpdatedAt,
        SnapshotStrategy::Check(columns) => Compared::Columns(columns.clone()),
        SnapshotStrategy::CheckAll => Compared::AllColumns,
    };
    // Of the two ids, this one does not hold the key, and so changes only with the macro.
    let macros = [expressions.now.as_str(), expressions.deletion_id.as_str()];

    Some(History {
        compares,
        updated_at: text_of(snapshot.updated_at.as_ref()),
        hard_deletes: snapshot.added_columns.hard_deletes,
        valid_to_current: text_of(snapshot.valid_to_current.as_ref()),
        added_columns: snapshot.added_columns.all().cloned().collect(),
        macros: short_digest(&macros.join("\n")),
    })
}

fn test(node: &Node, manifest: &Manifest) -> Option<Test> {
    let Materialization::DataTest(spec) = &node.spec.materialization else {
        return None;
    };
    let mut test = Test {
        generic: None,
        attached_to: None,
        column: None,
        fail_calc: spec.fail_calc.value.clone(),
        warn_if: spec.warn_if.value.clone(),
        error_if: text_of(spec.error_if.as_ref()),
        filter: node.stated_filter(),
        limit: spec.limit,
    };

    if let Resource::GenericTest(generic) = &node.resource {
        let mut parents = node.parents.iter().map(|&id| &manifest[id]);
        let tested = parents.find(|parent| is_named_by(parent, &generic.subject));
        test.generic = Some(generic.test.clone());
        test.attached_to = tested.map(Node::unique_id);
        test.column = generic.argument("column_name").map(ToString::to_string);
    }
    Some(test)
}

fn is_named_by(node: &Node, subject: &Subject) -> bool {
    match subject {
        Subject::Source(..) => node.label() == subject.name(),
        Subject::Ref(call) | Subject::Function(call) => {
            node.name == call.name && !matches!(node.resource, Resource::Source(_))
        }
    }
}

fn seed(compiled: &Compiled) -> Result<Option<Seed>> {
    let Body::Seed(rows, survey) = &compiled.body else {
        return Ok(None);
    };

    let mut hashers = vec![XxHash3_128::new(); rows.types.len()];
    rows.csv.read_rows(rows.types.len(), |record| {
        for (hasher, cell) in hashers.iter_mut().zip(record) {
            hasher.write(&(cell.len() as u64).to_le_bytes());
            hasher.write(cell.as_bytes());
        }
        Ok(())
    })?;

    let columns = compiled.columns.as_deref().unwrap_or_default();
    let mut values = BTreeMap::new();
    for (column, hasher) in columns.iter().zip(hashers) {
        let digest = short_digest(&hasher.finish_128().to_string());
        values.insert(column.name.to_string(), digest);
    }
    Ok(Some(Seed {
        rows: survey.rows,
        values,
    }))
}
