//! A walk as a tree, as JSON or as a flowchart. docs/lineage.md describes each.

use std::collections::VecDeque;
use std::io::{self, Write};

use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use super::walk::{Direction, Side, Walk};
use super::{Part, Role, Vertex};
use crate::emit::{escape_for_mermaid, on_one_line};

/// Raised by any change to the JSON but a new field.
const JSON_VERSION: u32 = 1;

/// A deeper subtree starts again at the margin, or indentation would grow with the square of a
/// chain's length.
const DEEPEST_LEVEL: usize = 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A tree
    #[default]
    Text,
    /// Vertices and edges
    Json,
    /// A flowchart
    Mermaid,
}

/// A line of a tree that is yet to be written.
struct Line {
    vertex: usize,
    level: usize,
    /// What stands before its name.
    lead: String,
    /// What stands before the leads of the lines below it.
    indent: String,
    /// A column's edge that only chooses the rows of a subquery.
    is_of_subquery: bool,
}

impl Line {
    fn root(vertex: usize) -> Self {
        Self {
            vertex,
            level: 0,
            lead: String::new(),
            indent: String::new(),
            is_of_subquery: false,
        }
    }
}

impl Walk<'_> {
    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        match format {
            Format::Text => self.write_text(out),
            Format::Json => self.write_json(out),
            Format::Mermaid => self.write_flowchart(out),
        }
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for side in &self.sides {
            if self.sides.len() > 1 {
                match side.direction {
                    Direction::Upstream => writeln!(out, "Upstream:")?,
                    Direction::Downstream => writeln!(out, "\nDownstream:")?,
                }
            }
            self.write_trees(out, side)?;
        }
        Ok(())
    }

    fn write_trees(&self, out: &mut dyn Write, side: &Side) -> io::Result<()> {
        // A root has a tree of its own, wherever else it is reached.
        let mut below: FxHashSet<usize> = side.roots.iter().copied().collect();
        let mut above = FxHashSet::default();
        let mut roots: VecDeque<usize> = side.roots.iter().copied().collect();

        while let Some(root) = roots.pop_front() {
            below.remove(&root);
            let mut lines = vec![Line::root(root)];
            while let Some(line) = lines.pop() {
                let vertex = line.vertex;
                let ending = if side.next[&vertex].is_empty() {
                    self.ending_of_leaf(&line, side.direction)
                } else if above.contains(&vertex) {
                    "  [see above]"
                } else if below.contains(&vertex) {
                    "  [see below]"
                } else if line.level == DEEPEST_LEVEL {
                    below.insert(vertex);
                    roots.push_back(vertex);
                    "  [see below]"
                } else {
                    above.insert(vertex);
                    self.push_lines_below(&line, side, &mut lines);
                    ""
                };

                let name = on_one_line(&self.name(vertex));
                let role = if line.is_of_subquery {
                    "  [chooses rows]"
                } else {
                    ""
                };
                writeln!(out, "{}{name}{role}{ending}", line.lead)?;
            }
        }
        Ok(())
    }

    /// The first line is pushed last.
    fn push_lines_below(&self, line: &Line, side: &Side, lines: &mut Vec<Line>) {
        for (from_last, &(vertex, role)) in side.next[&line.vertex].iter().rev().enumerate() {
            let reader = match side.direction {
                Direction::Upstream => line.vertex,
                Direction::Downstream => vertex,
            };
            let (branch, trunk) = if from_last == 0 {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            lines.push(Line {
                vertex,
                level: line.level + 1,
                lead: format!("{}{branch}", line.indent),
                indent: format!("{}{trunk}", line.indent),
                is_of_subquery: role == Role::Rows && self.vertices[reader].part != Part::Rows,
            });
        }
    }

    /// Why nothing follows, unless that is plain.
    fn ending_of_leaf(&self, line: &Line, direction: Direction) -> &'static str {
        let Vertex { table, part } = &self.vertices[line.vertex];
        let table = self.graph.table(*table);
        match (direction, part) {
            (Direction::Downstream, _) if line.level == 0 => "  [nothing reads it]",
            (Direction::Downstream, _) | (_, Part::Unknown) => "",
            _ if table.node.is_none() => "  [outside the project]",
            _ if table.branches.is_empty() => "",
            (_, Part::Rows) => "  [from no table]",
            _ => "  [from no column]",
        }
    }

    fn name(&self, vertex: usize) -> String {
        let Vertex { table, part } = &self.vertices[vertex];
        let label = &self.graph.table(*table).label;
        match part {
            Part::Column(name) => format!("{label}.{name}"),
            Part::All => format!("{label}.*"),
            Part::Others => format!("{label} (other columns)"),
            Part::Rows => format!("{label} (rows)"),
            Part::Unknown => {
                let reason = self.reason(vertex).unwrap_or_default();
                format!("{label} (unknown: {reason})")
            }
        }
    }

    fn reason(&self, vertex: usize) -> Option<&str> {
        let Vertex { table, part } = &self.vertices[vertex];
        let unknown = self.graph.table(*table).unknown.as_ref()?;
        (*part == Part::Unknown).then_some(&unknown.reason)
    }

    /// One vertex or edge to a line, so that the whole is never held in memory.
    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let start = self.sides.first().map(|side| &side.roots);
        writeln!(
            out,
            "{{\"version\":{JSON_VERSION},\"start\":{},",
            json!(start)
        )?;

        let vertices = (0..self.vertices.len()).map(|vertex| self.vertex_as_json(vertex));
        write_list(out, "vertices", vertices)?;
        writeln!(out, ",")?;

        let edges = self.edges().into_iter().map(|(from, to, role)| {
            let role = match role {
                Role::Value => "value",
                Role::Rows => "rows",
                Role::Unknown => "unknown",
            };
            json!({"from": from, "to": to, "role": role})
        });
        write_list(out, "edges", edges)?;
        writeln!(out, "}}")
    }

    fn vertex_as_json(&self, vertex: usize) -> Json {
        let Vertex { table, part } = &self.vertices[vertex];
        let table = self.graph.table(*table);
        let (kind, column) = match part {
            Part::Column(name) => ("column", Some(&**name)),
            Part::Others => ("other_columns", None),
            Part::All => ("all_columns", None),
            Part::Rows => ("rows", None),
            Part::Unknown => ("unknown", None),
        };
        json!({
            "id": vertex,
            "name": self.name(vertex),
            "kind": kind,
            "node": table.label,
            "unique_id": table.node.map(|node| self.manifest[node].unique_id()),
            "column": column,
            "reason": self.reason(vertex),
        })
    }

    /// <https://mermaid.js.org/syntax/flowchart.html>
    fn write_flowchart(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "flowchart LR")?;
        for vertex in 0..self.vertices.len() {
            let label = escape_for_mermaid(&self.name(vertex));
            writeln!(out, "  n{vertex}[\"{label}\"]")?;
        }

        for (from, to, role) in self.edges() {
            let arrow = match role {
                Role::Value => "-->",
                Role::Rows => "-. rows .->",
                Role::Unknown => "-. unknown .->",
            };
            writeln!(out, "  n{from} {arrow} n{to}")?;
        }
        Ok(())
    }
}

fn write_list(out: &mut dyn Write, key: &str, items: impl Iterator<Item = Json>) -> io::Result<()> {
    write!(out, "\"{key}\":[")?;
    for (position, item) in items.enumerate() {
        let comma = if position == 0 { "" } else { "," };
        write!(out, "{comma}\n{item}")?;
    }
    write!(out, "\n]")
}
