//! What a template sees during discovery: a host that answers little and notes what is asked.

use std::sync::{Arc, Mutex};

use jiff::Timestamp;

use crate::diagnostic::locked;
use crate::jinja::{Host, Map, Outcome, RefCall, RelationValue, Value, python, record};
use crate::manifest::settings::{Layer, Settings};
use crate::manifest::{Kind, Node, Subject};

/// What tells one run from another.
pub(super) struct RunIdentity {
    pub started_at: Timestamp,
    pub id: String,
}

pub(super) struct Recorder {
    /// It stands for every relation, since none has its name yet.
    relation: RelationValue,
    name: String,
    package: Arc<str>,
    kind: Kind,
    run: RunIdentity,
    state: Mutex<Recorded>,
}

#[derive(Default)]
struct Recorded {
    settings: Settings,
    /// Further calls of `config` have no effect.
    is_config_closed: bool,
    subjects: Vec<Subject>,
    /// The answer to `is_incremental()`.
    is_incremental: bool,
    asked_incremental: bool,
    read_clock: bool,
    read_run_id: bool,
    /// `config` was called after the clock or the run's id was read.
    config_may_read_run: bool,
}

impl Recorder {
    pub fn new(node: &Node, relation: RelationValue, settings: Settings, run: RunIdentity) -> Self {
        Self {
            relation,
            name: node.name.clone(),
            package: node.package.clone(),
            kind: node.kind(),
            run,
            state: Mutex::new(Recorded {
                settings,
                ..Recorded::default()
            }),
        }
    }

    pub fn any_relation(&self) -> Value {
        self.relation.clone().into()
    }

    pub fn note(&self, subject: Subject) {
        locked(&self.state).subjects.push(subject);
    }

    /// What has been referred to since this was last called.
    pub fn take_subjects(&self) -> impl Iterator<Item = Subject> + use<> {
        std::mem::take(&mut locked(&self.state).subjects).into_iter()
    }

    pub fn settings(&self) -> Layer {
        locked(&self.state).settings.entries().collect()
    }

    /// Applies the last layer of the config, and returns the whole.
    pub fn close_config(&self, last: Layer) -> Settings {
        let mut state = locked(&self.state);
        state.settings.apply(last);
        state.is_config_closed = true;
        state.read_clock = false;
        state.settings.clone()
    }

    pub fn config_may_read_run(&self) -> bool {
        locked(&self.state).config_may_read_run
    }

    /// Whether the clock has been read since the config was closed.
    pub fn read_clock(&self) -> bool {
        locked(&self.state).read_clock
    }

    pub fn asked_incremental(&self) -> bool {
        locked(&self.state).asked_incremental
    }

    /// From now on, `is_incremental()` is true.
    pub fn become_incremental(&self) {
        locked(&self.state).is_incremental = true;
    }

    /// `model`, as far as it is known yet.
    fn model(&self) -> Value {
        let config: Map = self.settings().into_iter().collect();
        record([
            ("name", self.name.as_str().into()),
            ("alias", self.name.as_str().into()),
            ("package_name", self.package.clone().into()),
            ("resource_type", self.kind.name().into()),
            ("config", Value::from_object(config)),
        ])
    }
}

impl Host for Recorder {
    fn value(&self, name: &str) -> Option<Value> {
        Some(match name {
            "this" => self.any_relation(),
            "schema" | "database" => self.any_relation().get_attr(name).ok()?,
            "model" => self.model(),
            "invocation_id" => {
                locked(&self.state).read_run_id = true;
                self.run.id.as_str().into()
            }
            "run_started_at" => python::datetime::instant(self.clock().ok()?),
            _ => return None,
        })
    }

    fn reference(&self, call: RefCall) -> Outcome {
        self.note(Subject::Ref(call));
        Ok(self.any_relation())
    }

    fn source(&self, source: &str, table: &str) -> Outcome {
        self.note(Subject::Source(source.into(), table.into()));
        Ok(self.any_relation())
    }

    fn function(&self, call: RefCall) -> Outcome {
        self.note(Subject::Function(call));
        Ok(self.any_relation())
    }

    fn configure(&self, settings: Vec<(Value, Value)>) {
        let mut state = locked(&self.state);
        if !state.is_config_closed {
            state.config_may_read_run |= state.read_clock || state.read_run_id;
            state.settings.apply(settings);
        }
    }

    fn setting(&self, name: &str) -> Option<Value> {
        locked(&self.state).settings.or_default(name, self.kind)
    }

    fn is_incremental(&self) -> Outcome<bool> {
        let mut state = locked(&self.state);
        state.asked_incremental = true;
        Ok(state.is_incremental)
    }

    fn clock(&self) -> Outcome<Timestamp> {
        locked(&self.state).read_clock = true;
        Ok(self.run.started_at)
    }
}
