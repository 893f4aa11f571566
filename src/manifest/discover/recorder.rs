//! What a template sees during discovery: a host that answers little and notes what is asked.

use std::sync::Mutex;

use jiff::Timestamp;

use crate::diagnostic::locked;
use crate::jinja::{Host, Outcome, RefCall, RelationValue, Value, python};
use crate::manifest::Subject;
use crate::manifest::settings::{Layer, Settings};
use crate::manifest::values::{Form, NodeView};

/// What tells one run from another.
pub(super) struct RunIdentity {
    pub started_at: Timestamp,
    pub id: String,
}

pub(super) struct Recorder {
    /// It stands for every relation, since none has its name yet.
    relation: RelationValue,
    /// The node, without its config.
    view: NodeView,
    run: RunIdentity,
    state: Mutex<Recorded>,
}

#[derive(Default)]
struct Recorded {
    settings: Settings,
    /// Further calls of `config` have no effect.
    is_config_closed: bool,
    config_calls: Layer,
    subjects: Vec<Subject>,
    /// The unique ids of the macros that the node has called.
    macros: Vec<String>,
    /// The `generate_*_name` macros are running, which are not the node's own templates.
    is_naming: bool,
    /// The answer to `is_incremental()`.
    is_incremental: bool,
    asked_incremental: bool,
    read_clock: bool,
    read_run_id: bool,
    /// `config` was called after the clock or the run's id was read.
    config_may_read_run: bool,
}

impl Recorder {
    pub fn new(
        view: NodeView,
        relation: RelationValue,
        settings: Settings,
        run: RunIdentity,
    ) -> Self {
        Self {
            relation,
            view,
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

    pub fn take_macros(&self) -> Vec<String> {
        std::mem::take(&mut locked(&self.state).macros)
    }

    pub fn take_config_calls(&self) -> Layer {
        std::mem::take(&mut locked(&self.state).config_calls)
    }

    /// Applies earlier settings again, over what `config` has set since.
    pub fn restore(&self, settings: Layer) {
        locked(&self.state).settings.apply(settings);
    }

    pub fn while_naming<T>(&self, name: impl FnOnce() -> T) -> T {
        locked(&self.state).is_naming = true;
        let named = name();
        locked(&self.state).is_naming = false;
        named
    }

    pub fn settings(&self) -> Layer {
        locked(&self.state).settings.entries().collect()
    }

    pub fn test_entry_settings(&self) -> Layer {
        locked(&self.state).settings.from_test_entry.clone()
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
        let mut view = self.view.clone();
        view.settings = locked(&self.state).settings.clone();
        view.into_value(Form::Model)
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
            state.config_calls.extend_from_slice(&settings);
            state.settings.apply(settings);
        }
    }

    fn is_parsing(&self) -> bool {
        !locked(&self.state).is_naming
    }

    fn macro_called(&self, id: &str) {
        let mut state = locked(&self.state);
        if !state.is_naming && !state.macros.iter().any(|known| known == id) {
            state.macros.push(id.to_owned());
        }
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
