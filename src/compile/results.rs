//! What the compile knows of the results of a run, and whether a script can read the rest.

use std::sync::Arc;

use super::Compiler;
use super::host::NodeHost;
use super::statements::Action;
use crate::diagnostic::{Diagnostic, Level, Location, Result};
use crate::ir::spec::{DataTest, LoadMethod, Materialization};
use crate::ir::{Guarded, Linking, RuntimeSchema, has_placeholders};
use crate::live::{Effect, Explored, Response, RunNode, TestConditions};
use crate::manifest::{Kind, NodeId};

impl Compiler {
    /// The nodes that the run builds or tests, in order.
    pub(super) fn run_nodes(&self) -> impl Iterator<Item = NodeId> {
        let manifest = &self.manifest;
        let selected = self.run_order.iter().copied();
        selected.filter(|&id| manifest[id].has_script() && manifest[id].kind() != Kind::Operation)
    }

    fn run_node(&self, id: NodeId) -> RunNode {
        let node = &self.manifest[id];
        let test = node.spec.data_test();
        let conditions = test.map(|test| {
            let error_if = test.error_if.as_ref().unwrap_or(&test.warn_if);
            TestConditions {
                warn_if: test.warn_if.value.clone(),
                error_if: error_if.value.clone(),
            }
        });

        let kind = node.kind().name();
        RunNode {
            unique_id: node.unique_id(),
            node: self.manifest.node_of_result(id),
            statuses: self.statuses(node.kind(), test),
            error_heading: format!("Database Error in {kind} {} ({})\n  ", node.name, node.path),
            response: self.response(&node.spec.materialization),
            conditions,
        }
    }

    /// The statuses that an `on-run-end` hook can find for a node. Without `--keep-going`, the hook runs
    /// only if nothing has failed.
    fn statuses(&self, kind: Kind, test: Option<&DataTest>) -> Vec<&'static str> {
        let warnings_fail = self.manifest.flags.fails_warning_tests(&self.options);
        let may_warn = |test: &DataTest| {
            test.error_if
                .as_ref()
                .is_none_or(|it| it.value != test.warn_if.value)
        };

        let mut statuses = vec![if kind.is_test() { "pass" } else { "success" }];
        if !warnings_fail && test.is_some_and(may_warn) {
            statuses.push("warn");
        }
        if self.options.keep_going {
            if kind.is_test() && (warnings_fail || test.is_none_or(|it| it.error_if.is_some())) {
                statuses.push("fail");
            }
            statuses.extend(["error", "skipped"]);
        }
        statuses
    }

    fn response(&self, materialization: &Materialization) -> Response {
        match materialization {
            Materialization::View | Materialization::External(_) => {
                Response::Command("CREATE VIEW")
            }
            Materialization::Function(_) => Response::Command("CREATE FUNCTION"),
            Materialization::DataTest(_) | Materialization::UnitTest => Response::Test,
            Materialization::Seed(_) if self.options.full_refresh => Response::Rows("CREATE"),
            Materialization::Seed(_) => Response::Rows("INSERT"),
            Materialization::Incremental(it) if matches!(it.load, LoadMethod::Merge(_)) => {
                Response::Load("MERGE")
            }
            Materialization::Incremental(_) | Materialization::Snapshot(_) => {
                Response::Load("INSERT 0")
            }
            _ => Response::Rows("SELECT"),
        }
    }

    /// The schema of the record, or why no script of this run can read one.
    fn record_of_runs(&self) -> Result<Arc<RuntimeSchema>> {
        let dialect = self.manifest.dialect;
        let (cause, way_out) = match &self.manifest.linking {
            _ if !dialect.reads_results() => (
                format!("a script for {} cannot read them", dialect.facts().name),
                "read only `node`, and the `status` of nodes that cannot warn",
            ),
            _ if self.options.plain => ("--plain records no run".into(), "leave out --plain"),
            Linking::Standalone => (
                "standalone scripts record no run".into(),
                "compile without `standalone`",
            ),
            Linking::Installed(schema) if schema.keep_runs_days.is_none() => {
                ("`record_runs` is false".into(), "take that setting out")
            }
            Linking::Installed(schema) => return Ok(schema.clone()),
        };
        let message =
            format!("this hook needs values of `results` that only the run knows, but {cause}");
        Err(Diagnostic::error(message).help(way_out))
    }
}

impl NodeHost {
    pub fn results(&self) -> crate::jinja::Value {
        let compiler = &self.compiler;
        let all = || {
            compiler
                .run_nodes()
                .map(|id| Arc::new(compiler.run_node(id)))
                .collect()
        };
        self.session.results(self.run_nodes.get_or_init(all))
    }

    /// Readies a hook that has looked at `results`, and gives what its script does first.
    pub fn finish_results(
        &self,
        explored: &mut Explored<String>,
        place: &Location,
    ) -> Result<Option<Guarded<Action>>> {
        let record = self.compiler.record_of_runs();
        let finished = self
            .session
            .finish_results(explored, self.dialect(), &record);
        let reads = finished.map_err(|error| error.at(place.clone()))?;

        if let Some(cause) = reads.silenced {
            let warning = Diagnostic::warning("some lines that this hook logs are left out");
            let warning = warning.note(cause.message.clone(), None).at(place.clone());
            self.compiler.diagnostics.push(warning);
        }
        if !self.dialect().reads_results() {
            self.print_now(explored, place);
        }
        Ok(reads
            .results
            .map(|it| Guarded::always(Action::Results(Arc::new(it)))))
    }

    /// Has the compile print the lines that depend on nothing which the script finds.
    fn print_now(&self, explored: &mut Explored<String>, place: &Location) {
        let is_known = |it: &mut Guarded<Effect>| {
            it.when.is_empty()
                && matches!(&it.item, Effect::Say(line, false) if !has_placeholders(line))
        };
        for effect in explored.effects.extract_if(.., is_known) {
            if let Effect::Say(line, _) = effect.item {
                self.print(Diagnostic::new(Level::Info, line).at(place.clone()));
            }
        }
    }
}
