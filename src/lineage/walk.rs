//! The part of the graph that a request reaches.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Edge, Lineage, OrderedMap, Part, Role, Vertex};
use crate::diagnostic::Result;
use crate::manifest::Manifest;

/// Below, a vertex is its position in [`Walk::vertices`].
pub struct Walk<'a> {
    pub(super) graph: &'a Lineage,
    pub(super) manifest: &'a Manifest,
    pub(super) vertices: IndexSet<Vertex, FxBuildHasher>,
    pub(super) sides: Vec<Side>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Upstream,
    Downstream,
}

/// All that lies in one direction.
pub(super) struct Side {
    pub direction: Direction,
    pub roots: Vec<usize>,
    /// The edges of each vertex that was reached, those of values first.
    pub next: OrderedMap<usize, Vec<(usize, Role)>>,
}

impl<'a> Walk<'a> {
    /// `request` is as in `+model.column`.
    pub fn new(graph: &'a Lineage, manifest: &'a Manifest, request: &str) -> Result<Self> {
        let request = graph.request(request, manifest)?;
        let mut walk = Self {
            graph,
            manifest,
            vertices: IndexSet::default(),
            sides: vec![],
        };

        if request.upstream {
            // Whatever changes a table's rows changes each of its columns.
            let mut start = request.start.clone();
            let rows = Vertex {
                table: request.table,
                part: Part::Rows,
            };
            if !start.contains(&rows) {
                start.push(rows);
            }
            walk.add_side(start, Direction::Upstream);
        }
        if request.downstream {
            walk.add_side(request.start, Direction::Downstream);
        }
        Ok(walk)
    }

    fn add_side(&mut self, start: Vec<Vertex>, direction: Direction) {
        let roots: Vec<usize> = start.into_iter().map(|it| self.number(it)).collect();
        let mut next: OrderedMap<_, _> = roots.iter().map(|&root| (root, vec![])).collect();

        // The map is the queue too: a vertex is added to its end when it is first reached.
        let mut done = 0;
        while let Some((&vertex, _)) = next.get_index(done) {
            let edges = self.edges_of(vertex, direction);
            for &(other, _) in &edges {
                next.entry(other).or_default();
            }
            next[done] = edges;
            done += 1;
        }

        self.sides.push(Side {
            direction,
            roots,
            next,
        });
    }

    fn edges_of(&mut self, vertex: usize, direction: Direction) -> Vec<(usize, Role)> {
        let vertex = &self.vertices[vertex];
        let mut edges = match direction {
            Direction::Upstream => self.graph.upstream(vertex),
            Direction::Downstream => self.graph.downstream(vertex),
        };
        edges.sort_by_key(|edge| (edge.role as u8, edge.vertex.part == Part::Rows));

        let mut seen = FxHashSet::default();
        let mut numbered = vec![];
        for Edge { vertex, role } in edges {
            let edge = (self.number(vertex), role);
            if seen.insert(edge) {
                numbered.push(edge);
            }
        }
        numbered
    }

    fn number(&mut self, vertex: Vertex) -> usize {
        self.vertices.insert_full(vertex).0
    }

    /// Each edge once, from its upstream end to its downstream end.
    pub(super) fn edges(&self) -> IndexSet<(usize, usize, Role), FxBuildHasher> {
        let mut edges = IndexSet::default();
        for side in &self.sides {
            for (&vertex, next) in &side.next {
                edges.extend(next.iter().map(|&(other, role)| match side.direction {
                    Direction::Upstream => (other, vertex, role),
                    Direction::Downstream => (vertex, other, role),
                }));
            }
        }
        edges
    }
}
