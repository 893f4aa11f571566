//! Writing the model's text once, as a temporary view, where several steps read it.

use std::iter::successors;

use super::transaction::Transaction;
use super::{DuckDb, text};
use crate::dialect::flat;
use crate::dialect::standard::Standard;
use crate::ir::{Plan, Select, Step, WorkTable};
use crate::sql::RelationKind;

/// The largest query that every step which reads the model has in it, if there are several such
/// steps. It is valid on every run, since no run can do without it.
pub(super) fn repeated<'a>(plan: &Plan, steps: &'a [Step]) -> Option<&'a Select> {
    let steps = flat::flatten(steps);
    // A hook between the two builds may make what the model reads.
    if flat::early_build(&steps).is_some() {
        return None;
    }

    let mut selects = vec![];
    for step in &steps {
        match step.item {
            // A view has to hold the text itself.
            Step::Build(build) if build.kind != RelationKind::Table => return None,
            other if other.stages(WorkTable::Matched) || other.stages(WorkTable::Gone) => {}
            other => selects.extend(other.query().into_iter().flatten().map(|it| &it.item)),
        }
    }
    let [first, _, ..] = selects[..] else {
        return None;
    };

    let is_in_all = |part: &&Select| selects.iter().all(|it| parts(it).any(|own| own == *part));
    let shared = parts(first).find(is_in_all)?;
    let sql = Standard {
        dialect: &DuckDb,
        plan,
    }
    .select(shared);
    if !shared.is_fixed() || text::has_open_pivot(&sql) || matches!(shared, Select::AllRows(_)) {
        return None;
    }
    Some(shared)
}

/// The query and those inside it, from the outside in.
fn parts(select: &Select) -> impl Iterator<Item = &Select> {
    successors(Some(select), |it| it.inner())
}

impl Transaction<'_> {
    /// Makes the view, if the script has one and this is the first step to read it.
    pub fn name_model(&mut self) {
        if let Some(model) = self.model
            && self.drop_later("view delsert_model")
        {
            let query = self.out.standard.select(model).to_string();
            self.out.section("name_model", &[("query", &query)]);
        }
    }
}
