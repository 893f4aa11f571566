//! Which nodes come before which.

use rustc_hash::FxHashSet;

use super::{Node, NodeId};

#[derive(Debug)]
pub struct Graph {
    /// By `ref` and `source`, which is what selectors follow.
    children: Vec<Vec<NodeId>>,
    /// The parents, and for a source the node that builds its table. Never a cycle.
    before: Vec<Vec<NodeId>>,
    /// The longest path to each node from one that has nothing before it.
    depth: Vec<usize>,
}

impl Graph {
    pub(super) fn new(nodes: &[Node]) -> Self {
        let mut children = vec![vec![]; nodes.len()];
        for (at, node) in nodes.iter().enumerate() {
            node.parents
                .iter()
                .for_each(|parent| children[parent.0].push(NodeId(at)));
        }
        Self {
            children,
            before: nodes.iter().map(|node| node.parents.clone()).collect(),
            depth: vec![0; nodes.len()],
        }
    }

    pub(super) fn add_order(&mut self, first: NodeId, then: NodeId) {
        self.before[then.0].push(first);
    }

    /// Sets the depths. Each cycle is returned, and cut.
    pub(super) fn sort(&mut self) -> Vec<Vec<NodeId>> {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            New,
            Open,
            Done,
        }
        const CYCLES_REPORTED: usize = 1000;
        let (mut visits, mut cycles) = (vec![Visit::New; self.before.len()], vec![]);
        for start in 0..self.before.len() {
            // The path so far, each node with how many of its parents have been seen.
            let mut path = vec![(start, 0)];
            while let Some((at, seen)) = path.last().copied() {
                visits[at] = if visits[at] == Visit::New {
                    Visit::Open
                } else {
                    visits[at]
                };
                match self.before[at]
                    .get(seen)
                    .map(|parent| (parent.0, visits[parent.0]))
                {
                    Some((parent, Visit::New)) => path.push((parent, 0)),
                    Some((parent, Visit::Done)) => {
                        self.depth[at] = self.depth[at].max(self.depth[parent] + 1);
                        path.last_mut().into_iter().for_each(|top| top.1 += 1);
                    }
                    Some((parent, Visit::Open)) => {
                        let from = if cycles.len() < CYCLES_REPORTED {
                            path.iter().rposition(|step| step.0 == parent)
                        } else {
                            None
                        };
                        cycles.push(
                            path[from.unwrap_or(path.len() - 1)..]
                                .iter()
                                .map(|step| NodeId(step.0))
                                .collect(),
                        );
                        self.before[at].remove(seen);
                    }
                    None => {
                        visits[at] = Visit::Done;
                        path.pop();
                    }
                }
            }
        }
        cycles
    }

    pub fn children(&self, id: NodeId) -> &[NodeId] {
        &self.children[id.0]
    }

    pub fn before(&self, id: NodeId) -> &[NodeId] {
        &self.before[id.0]
    }

    pub fn depth(&self, id: NodeId) -> usize {
        self.depth[id.0]
    }

    pub fn is_ancestor(&self, ancestor: NodeId, of: NodeId) -> bool {
        self.before(of).contains(&ancestor)
            || Self::reach([of], usize::MAX, |id| self.before(id)).contains(&ancestor)
    }

    /// What `next` leads to from `start` in one to `steps` steps, nearest first.
    pub fn reach<'a>(
        start: impl IntoIterator<Item = NodeId>,
        steps: usize,
        next: impl Fn(NodeId) -> &'a [NodeId],
    ) -> Vec<NodeId> {
        let (mut seen, mut reached, mut frontier) = (
            FxHashSet::default(),
            vec![],
            start.into_iter().collect::<Vec<_>>(),
        );
        for _ in 0..steps {
            frontier = frontier
                .into_iter()
                .flat_map(&next)
                .copied()
                .filter(|id| seen.insert(*id))
                .collect();
            if frontier.is_empty() {
                break;
            }
            reached.extend(&frontier);
        }
        reached
    }
}
