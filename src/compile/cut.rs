//! `--empty` and `--sample`: a query reads each input through a CTE that has only some of its rows.
//!
//! <https://docs.getdbt.com/docs/build/empty-flag>, <https://docs.getdbt.com/docs/build/sample-flag>

use super::ctes::Cte;
use super::host::NodeHost;
use super::wrong_names::WrongName;
use crate::diagnostic::Result;
use crate::manifest::{Kind, NodeId};
use crate::options::Sample;
use crate::sql::scan::Scanner;
use crate::sql::{self, edit};

impl NodeHost {
    /// Whether the query of `reader` sees only some rows of an input, or none.
    pub fn cuts(&self, reader: NodeId, input: NodeId) -> bool {
        let manifest = &self.compiler.manifest;
        let inputs = &self.compiler.options.inputs;
        let reader = &manifest[reader];
        let takes_samples =
            matches!(reader.kind(), Kind::Model | Kind::Snapshot) || reader.is_inline();
        let is_sampled =
            inputs.sample.is_some() && manifest[input].spec.event_time.is_some() && takes_samples;
        inputs.empty || is_sampled
    }

    /// Whether the template now being rendered sees only some rows of an input. A hook sees them all,
    /// since it may write to the input.
    pub fn is_cut(&self, input: NodeId) -> bool {
        input != self.id && self.cuts(self.id, input) && self.state().renders_query
    }

    /// Renders the node's query, as opposed to its hooks.
    pub fn as_query<T>(&self, render: impl FnOnce() -> T) -> T {
        self.state().renders_query = true;
        let rendered = render();
        self.state().renders_query = false;
        rendered
    }

    /// The name and the SQL of the CTE with the rows of an input that are left.
    pub fn cut_cte(&self, id: NodeId, wrong: &mut Vec<WrongName>) -> Result<(String, String)> {
        let inputs = &self.compiler.options.inputs;
        let event_time = &self.compiler.manifest[id].spec.event_time;

        let condition = match (inputs.sample, event_time) {
            (Some(sample), Some(event_time)) if !inputs.empty => {
                let event_time = event_time.clone()?;
                wrong.extend(self.wrong_in_event_time(id, &event_time));
                // Reading the clock makes the script expire.
                let (start, end) = match sample {
                    Sample::Last(_) => sample.bounds(self.session.clock()),
                    Sample::Between(start, end) => (start, end),
                };
                let dialect = self.dialect();
                let time = dialect.event_time(&event_time.value);
                let start = dialect.instant(start);
                let end = dialect.instant(end);
                format!("{time} >= {start} and {time} < {end}")
            }
            _ => "false limit 0".to_owned(),
        };
        let sql = format!("select * from {} where {condition}", self.all_rows(id));
        Ok((self.cte_name(id, Cte::Cut), sql))
    }

    /// The SQL of a `run_query`, with the CTEs that it names. A statement that is no query reads
    /// the inputs whole, as a hook does.
    pub fn with_cut_inputs(&self, sql: &str) -> Result<String> {
        let manifest = &self.compiler.manifest;
        let mut inputs = self.state().cte_inputs.clone();
        inputs.retain(|&id| self.is_cut(id) && !manifest[id].is_ephemeral());
        inputs.sort();
        inputs.dedup();
        if inputs.is_empty() {
            return Ok(sql.to_owned());
        }

        let statements = sql::statements(sql, self.syntax()).unwrap_or_default();
        let is_query = matches!(&statements[..], [only] if only.only_reads());
        let mut text = sql.to_owned();
        let mut ctes = vec![];
        for id in inputs {
            let name = self.cte_name(id, Cte::Cut);
            if is_query
                && Scanner::new(sql, self.syntax())
                    .flatten()
                    .any(|it| it.text == name)
            {
                ctes.push(self.cut_cte(id, &mut vec![])?);
            } else {
                text = text.replace(&name, &self.all_rows(id));
            }
        }
        Ok(edit::with_ctes(&text, &ctes, self.syntax()))
    }
}
