//! Screens: statements that prove cheaply which of a relation's data tests pass.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::Emitted;
use crate::dialect::Script;
use crate::ir::{self, ScreenedTest};
use crate::manifest::{Manifest, Node, NodeId};
use crate::select::Selection;
use crate::sql::RelationKind;

/// An engine limits the columns of a query, and a screen has up to two for each test.
const MOST_TESTS: usize = 250;

/// A run sends it before its tests, and then need not send those that it has proved to pass.
#[derive(Debug)]
pub struct Screen {
    /// In the order of the run. They all wait for the same scripts.
    pub tests: Vec<NodeId>,
    /// One unit of one statement, which only reads.
    pub script: Script,
}

type Member<'a> = (&'a Emitted, &'a ScreenedTest);

/// The screens of a run. No test is in two.
pub fn screens(manifest: &Manifest, selection: &Selection, scripts: &[Emitted]) -> Vec<Screen> {
    let Some(write) = manifest.dialect.screen_writer() else {
        return vec![];
    };

    let groups = groups(manifest, selection, scripts);
    let groups: Vec<&[Member]> = groups.iter().flat_map(|it| it.chunks(MOST_TESTS)).collect();
    let screen_of = |members: &[Member]| {
        let screen = describe(manifest, members);
        if !pays(&screen) {
            return None;
        }
        // Without a screen, each test just runs its own script.
        let script = write(&screen).ok()?;
        let tests = members.iter().map(|(it, _)| it.compiled.id).collect();
        Some(Screen { tests, script })
    };
    groups.into_par_iter().filter_map(screen_of).collect()
}

/// The tests that read the same relation at the same point of the run.
fn groups<'a>(
    manifest: &Manifest,
    selection: &Selection,
    scripts: &'a [Emitted],
) -> Vec<Vec<Member<'a>>> {
    let mut members = vec![None; manifest.ids().count()];
    for script in scripts.iter().filter(|it| !it.is_settled()) {
        members[script.compiled.id.0] = script.screened.as_ref().map(|test| (script, test));
    }

    let mut groups = IndexMap::<_, Vec<Member>, FxBuildHasher>::default();
    for step in &selection.steps {
        if let Some((script, test)) = step.node.and_then(|id| members[id.0]) {
            let group = groups.entry((&test.suspects.relation, &step.waits_for));
            group.or_default().push((script, test));
        }
    }
    groups.into_values().collect()
}

fn describe<'a>(manifest: &'a Manifest, members: &[Member<'a>]) -> ir::Screen<'a> {
    let (first, test) = members[0];
    let subject = match manifest[first.compiled.id].parents[..] {
        [only] => Some(&manifest[only]),
        _ => None,
    };
    ir::Screen {
        name: subject.map_or_else(|| test.suspects.relation.clone(), Node::label),
        tests: members.iter().map(|(_, test)| *test).collect(),
        may_have_constraints: subject.is_none_or(|it| it.builds() != Some(RelationKind::View)),
        session: &manifest.profile.session,
        query_comment: first.compiled.query_comment.as_ref(),
    }
}

/// A lone test of each row is one scan either way, unless a constraint proves it.
fn pays(screen: &ir::Screen) -> bool {
    let [only] = screen.tests[..] else {
        return true;
    };
    let suspects = &only.suspects;
    !suspects.key.is_empty() || (screen.may_have_constraints && suspects.guarantee().is_some())
}
