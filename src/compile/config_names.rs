//! The columns that a node's config names: its key, and those that date or compare its rows.

use super::Branch;
use super::host::NodeHost;
use super::wrong_names::WrongName;
use crate::ir::Guarded;
use crate::ir::spec::{Fragment, LoadMethod, Origin, SnapshotStrategy};
use crate::manifest::{Node, NodeId};
use crate::resolve::{NameFault, Problem, Searched, Stored, resolve};
use crate::sql::edit::KeyPart;
use crate::sql::scan::{Kind, Scanner};
use crate::sql::{CheckedQuery, Syntax};

/// What an expression of the config is taken to be selected from.
const ROWS: &str = "delsert_rows";

impl NodeHost {
    /// Reports each column that the config names and a branch of the query does not select.
    pub fn check_config_names(&self, mut branches: &[Guarded<Branch>]) {
        let node = self.node();
        // A snapshot's table has the columns of the first build's branch, which comes first.
        if node.spec.snapshot().is_some() {
            branches = branches.get(..1).unwrap_or_default();
        }

        for (part, origin) in named_in_config(node) {
            for branch in branches {
                let selected = Stored {
                    columns: branch.item.columns.clone(),
                    doubt: branch.item.doubt.clone(),
                };
                for wrong in unselected(node, &part, origin, &selected, self.syntax()) {
                    self.report_name(wrong);
                }
            }
        }
    }

    /// The faults of the `event_time` by which a microbatch cuts an input to its window.
    pub fn wrong_in_event_time(&self, input: NodeId, event_time: &Fragment) -> Vec<WrongName> {
        let node = &self.compiler.manifest[input];
        if self.node().spec.skips_sql_check || node.spec.external_location.is_some() {
            return vec![];
        }
        let part = KeyPart::Expression(event_time.value.clone());
        let stored = self.stored(node.read_relation());
        unselected(node, &part, event_time.origin, &stored, self.syntax())
    }
}

fn named_in_config(node: &Node) -> Vec<(KeyPart, Origin)> {
    let spec = &node.spec;
    let expression = |sql: &Fragment| (KeyPart::Expression(sql.value.clone()), sql.origin);
    let mut named: Vec<_> = spec
        .key()
        .iter()
        .map(|it| (it.clone(), spec.key_origin()))
        .collect();

    if let Some(model) = spec.incremental()
        && let LoadMethod::ReplaceWindow(event_time) = &model.load
    {
        named.push(expression(event_time));
    }
    if let Some(snapshot) = spec.snapshot() {
        named.extend(snapshot.updated_at.iter().map(expression));
        if let SnapshotStrategy::Check(columns) = &snapshot.strategy {
            let column = |name: &String| (KeyPart::Column(name.clone()), Origin::CHECK_COLS);
            named.extend(columns.iter().map(column));
        }
    }
    named
}

fn unselected(
    node: &Node,
    part: &KeyPart,
    origin: Origin,
    selected: &Stored,
    syntax: &Syntax,
) -> Vec<WrongName> {
    let Some(columns) = &selected.columns else {
        return vec![];
    };
    let names = match part {
        KeyPart::Column(name) if columns.find(name, syntax).is_some() => vec![],
        KeyPart::Column(name) => vec![name.clone()],
        KeyPart::Expression(sql) => missing_in(sql, selected, syntax).unwrap_or_default(),
    };

    let mut wrong = vec![];
    for name in names {
        let why = format!("names `{name}`, which the model does not select");
        let fault = NameFault {
            problem: Problem::MissingColumn,
            name,
            span: 0..0,
            excuse: None,
            meant: None,
            tables: vec![Searched {
                name: Some(node.label()),
                columns: columns.clone(),
                doubt: selected.doubt.clone(),
            }],
        };
        wrong.extend(WrongName::new(&fault, || node.invalid(origin, why)));
    }
    wrong
}

/// The columns that an expression reads and the rows lack. `None` if it does not parse.
fn missing_in(expression: &str, rows: &Stored, syntax: &Syntax) -> Option<Vec<String>> {
    let sql = format!("select {expression}\nfrom {ROWS}");
    let query = CheckedQuery::new(&sql, syntax).ok()?;
    // A script has its own aliases for the rows, so a name with a dot may well be right.
    if Scanner::new(expression, syntax)
        .flatten()
        .any(|it| it.kind == Kind::Dot)
    {
        return None;
    }

    let parsed = query.parse().ok()?;
    let stored = |name: &[String]| match name {
        [only] if only == ROWS => rows.clone(),
        _ => Stored::default(),
    };
    let resolved = resolve(&parsed, syntax, &stored)?;
    let missing = resolved
        .faults()
        .filter(|it| it.problem == Problem::MissingColumn);
    Some(missing.map(|fault| fault.name.clone()).collect())
}
