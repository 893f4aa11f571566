//! A compile for one round of a staged run. Each node has a catalog of its own, which its own probe
//! gave once all that it waits for had run. A node that lacks an answer leaves a question.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::host::NodeHost;
use super::{Compiled, Finished, alterations, graph_cache};
use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, locked};
use crate::ir::{Probe, has_placeholders};
use crate::manifest::{Kind, Manifest, NodeId};
use crate::sql::Relation;

#[derive(Default)]
pub struct Stage {
    catalogs: FxHashMap<NodeId, Arc<Catalog>>,
    questions: Mutex<FxHashMap<NodeId, Question>>,
    /// A hook that may add to `graph` has not been rendered to its end.
    is_graph_open: AtomicBool,
}

/// All that a node asks of the database, where some of that has no answer.
pub struct Question {
    pub relations: Vec<Relation>,
    pub queries: BTreeSet<Probe>,
    /// What stops the node if no answer comes.
    pub error: Option<Diagnostic>,
}

impl Stage {
    pub fn new(catalogs: FxHashMap<NodeId, Arc<Catalog>>) -> Self {
        Self {
            catalogs,
            ..Self::default()
        }
    }

    pub fn take_questions(&self) -> FxHashMap<NodeId, Question> {
        std::mem::take(&mut *locked(&self.questions))
    }

    pub(super) fn catalog_of(&self, id: NodeId) -> Option<&Arc<Catalog>> {
        self.catalogs.get(&id)
    }

    /// Whether a node failed only for want of an answer, which its readers may have.
    pub(super) fn is_asking(&self, id: NodeId) -> bool {
        locked(&self.questions).contains_key(&id)
    }
}

impl NodeHost {
    pub fn is_staged(&self) -> bool {
        self.compiler.stage.get().is_some()
    }

    /// Keeps the question of a node that has been rendered, and says whether it has one.
    pub fn leave_question(&self, error: Option<&Diagnostic>) -> bool {
        let Some(stage) = self.compiler.stage.get() else {
            return false;
        };
        let inquiry = self.session.inquiry();
        if !inquiry.is_open {
            return false;
        }

        // The first look-up that failed hides the others, so the probe is to describe every input.
        let manifest = &self.compiler.manifest;
        let mut described = manifest.inputs(self.id);
        if inquiry.walks_project {
            described.extend(manifest.ids().filter(|&id| manifest[id].enabled));
        }
        described.retain(|&id| is_stored(manifest, id));

        let mut relations = inquiry.relations;
        relations.retain(|it| !has_placeholders(&it.schema) && !has_placeholders(&it.identifier));
        relations.extend(
            described
                .iter()
                .map(|&id| manifest[id].read_relation().clone()),
        );

        if graph_cache::comes_first(self.node()) {
            stage.is_graph_open.store(true, Ordering::Relaxed);
        }

        // Some engines end a probe at a missing table, so it is first asked whether that exists.
        let exists = |relation| self.listed(relation).is_some_and(|it| it.kind.is_some());
        let probes = self.session.probes();
        let queries = probes
            .iter()
            .filter(|it| it.only_with.as_ref().is_none_or(exists));
        let question = Question {
            relations,
            queries: queries.cloned().collect(),
            error: error.cloned(),
        };
        locked(&stage.questions).insert(self.id, question);
        true
    }

    /// Tells the nodes downstream how far they can rely on this one's columns.
    pub fn qualify_columns(
        &self,
        own: Option<&Compiled>,
        is_asking: bool,
        finished: &mut Finished,
    ) {
        if is_asking {
            finished.columns = None;
        }

        let mut parents = self.node().parents.iter();
        finished.may_be_altered = parents.any(|&id| self.may_be_altered(id))
            || own.is_some_and(|it| alterations::may_alter(it, &finished.runs, self.syntax()));
    }

    fn may_be_altered(&self, id: NodeId) -> bool {
        self.compiler
            .finished(id)
            .is_some_and(|it| it.may_be_altered)
    }

    /// Notes that the render needs to know more of a relation than the catalog says.
    pub fn ask_probe_about(&self, relation: &Relation) {
        if !self.is_staged() {
            return;
        }
        self.session.lack_answer();
        self.session.ask_about(relation);

        // A macro that asks about an unrelated node is likely to ask about all the others next. One
        // probe of the whole project saves a round for each.
        let manifest = &self.compiler.manifest;
        let is_it = |id: NodeId| manifest[id].read_relation() == relation;
        let is_related = is_it(self.id) || manifest.inputs(self.id).into_iter().any(is_it);
        if !is_related && manifest.ids().any(is_it) {
            self.session.ask_about_project();
        }
    }

    /// Asks for a probe of a relation whose inferred columns may be wrong. A compile that is not staged
    /// relies on the inference, and its script fails if that is wrong.
    pub fn ask_probe_if_doubtful(&self, relation: &Relation, builder: Option<NodeId>) {
        let Some(builder) = builder.filter(|_| self.is_staged()) else {
            return;
        };
        let compiler = &self.compiler;
        // No probe can come between a model's build and the tests before its commit.
        let is_gated = compiler.manifest.gated_by(self.id, &compiler.options);
        if is_gated.is_some() || !is_stored(&compiler.manifest, builder) {
            return;
        }

        let is_doubtful = self.doubt_of(relation, Some(builder)).is_some()
            || self.may_be_altered(builder)
            || !compiler.selected[builder.0];
        if is_doubtful && self.listed(relation).is_none() {
            self.ask_probe_about(relation);
        }
    }

    /// A template that reads `graph` has to wait for a later round while a hook may still add to it.
    pub fn wait_if_graph_is_open(&self) {
        let stage = self.compiler.stage.get();
        if stage.is_some_and(|it| it.is_graph_open.load(Ordering::Relaxed)) {
            self.session.lack_answer();
        }
    }
}

fn is_stored(manifest: &Manifest, id: NodeId) -> bool {
    manifest[id].builds().is_some() || manifest[id].kind() == Kind::Source
}
