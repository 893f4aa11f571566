//! What the compile keeps of each node for the project's lineage, if that is asked for.

use super::Finished;
use super::host::NodeHost;
use crate::ir::Guarded;
use crate::live::Effect;
use crate::manifest::{Kind, NodeId};
use crate::resolve::{Lineage, Resolved};
use crate::sql::Columns;

#[derive(Debug, Default)]
pub struct Trace {
    /// The columns of its relation, if they are known.
    pub columns: Option<Columns>,
    /// One for each render of its query that could be parsed.
    pub queries: Vec<TracedQuery>,
    /// Why the queries may not tell all.
    pub gap: Option<Gap>,
}

#[derive(Debug)]
pub struct TracedQuery {
    pub lineage: Lineage,
    /// For each of its inputs, the node that it is, if it is named through a CTE of ours.
    pub ctes: Vec<Option<CteInput>>,
}

#[derive(Debug, Clone, Copy)]
pub struct CteInput {
    pub node: NodeId,
    /// It is cut to the window of a microbatch.
    pub is_windowed: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Gap {
    Failed,
    Unchecked,
    Unparsed,
    WrongName,
    RunTimeValue,
}

impl NodeHost {
    /// `resolved` is `None` for a query that has no syntax tree.
    pub fn trace_query(&self, resolved: Option<&Resolved>) {
        if !self.compiler.options.traces_lineage {
            return;
        }
        let Some(resolved) = resolved else {
            self.state().trace.gap = Some(Gap::Unparsed);
            return;
        };
        if resolved.faults().next().is_some() {
            self.state().trace.gap = Some(Gap::WrongName);
        }

        let lineage = resolved.lineage();
        let ctes = lineage.inputs.iter().map(|it| self.cte_input(it)).collect();
        let query = TracedQuery { lineage, ctes };
        self.state().trace.queries.push(query);
    }

    fn cte_input(&self, name: &[String]) -> Option<CteInput> {
        let [only] = name else {
            return None;
        };
        let node = self.input_of_cte(only)?;
        Some(CteInput {
            node,
            is_windowed: self.is_windowed(node),
        })
    }

    /// A template that reads the result of a query may have put anything from it into its SQL.
    pub fn trace_effects(&self, effects: &[Guarded<Effect>]) {
        if !self.compiler.options.traces_lineage {
            return;
        }
        let fetches = effects.iter().any(|it| matches!(it.item, Effect::Fetch(_)));
        if fetches || !self.session.probes().is_empty() {
            self.state().trace.gap = Some(Gap::RunTimeValue);
        }
    }

    pub fn take_trace(&self, finished: &Finished) -> Trace {
        let node = self.node();
        let mut trace = std::mem::take(&mut self.state().trace);
        trace.columns = match node.kind() {
            Kind::Source => self.listed_columns(&node.relation),
            _ => finished.columns.clone(),
        };

        if finished.error.is_some() {
            trace.gap = Some(Gap::Failed);
        } else if node.spec.skips_sql_check && node.template().is_some() {
            trace.gap = Some(Gap::Unchecked);
        }
        trace
    }
}
