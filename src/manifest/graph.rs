//! Which nodes come before which.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::NodeId;

/// Finding a cycle's members takes time in the length of the path. Beyond this many, a cycle is
/// reported by its last node alone.
const CYCLES_TRACED: usize = 1000;

#[derive(Debug)]
pub struct Graph {
    /// By `ref` and `source`, which is what selectors follow.
    children: Vec<Vec<NodeId>>,
    /// The parents, and for a source the node that builds its table. Once sorted, it has no cycle.
    before: Vec<Vec<NodeId>>,
    /// The length of the longest path to each node from one that has nothing before it.
    depth: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    OnPath,
    Done,
}

/// A node on the path of the depth-first search.
struct Step {
    node: usize,
    /// How many of the nodes before it have been dealt with.
    finished: usize,
}

impl Graph {
    /// `parents` has those of each node.
    pub(super) fn new(parents: Vec<Vec<NodeId>>) -> Self {
        let mut children = vec![vec![]; parents.len()];
        for (child, its_parents) in parents.iter().enumerate() {
            for parent in its_parents {
                children[parent.0].push(NodeId(child));
            }
        }

        Self {
            children,
            depth: vec![0; parents.len()],
            before: parents,
        }
    }

    /// Orders two nodes without making one the other's parent.
    pub(super) fn add_order(&mut self, first: NodeId, then: NodeId) {
        self.before[then.0].push(first);
    }

    /// Sets the depths. Each cycle is returned, and is cut so that later walks come to an end.
    ///
    /// This is a depth-first search with a stack of its own, because a chain of models may be
    /// longer than the thread's stack allows.
    pub(super) fn sort(&mut self) -> Vec<Vec<NodeId>> {
        let mut visits = vec![Visit::NotYet; self.before.len()];
        let mut cycles = vec![];
        let mut path = vec![];

        for start in 0..self.before.len() {
            if visits[start] == Visit::NotYet {
                path.push(Step {
                    node: start,
                    finished: 0,
                });
            }

            while let Some(step) = path.last_mut() {
                let node = step.node;
                visits[node] = Visit::OnPath;
                let Some(&NodeId(parent)) = self.before[node].get(step.finished) else {
                    visits[node] = Visit::Done;
                    path.pop();
                    continue;
                };

                match visits[parent] {
                    Visit::NotYet => path.push(Step {
                        node: parent,
                        finished: 0,
                    }),
                    Visit::Done => {
                        self.depth[node] = self.depth[node].max(self.depth[parent] + 1);
                        step.finished += 1;
                    }
                    Visit::OnPath => {
                        self.before[node].remove(step.finished);
                        let first = if cycles.len() < CYCLES_TRACED {
                            parent
                        } else {
                            node
                        };
                        cycles.push(path_from(&path, first));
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
        self.leads_up_to(ancestor, of, |id| self.before(id))
    }

    /// Whether `up`, which gives some of what is before a node, leads from `start` to `ancestor`.
    ///
    /// The walk ends as soon as it is there, and leaves out what is too shallow to lie on the way.
    pub fn leads_up_to<'a>(
        &self,
        ancestor: NodeId,
        start: NodeId,
        up: impl Fn(NodeId) -> &'a [NodeId],
    ) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = VecDeque::from([start]);
        while let Some(id) = pending.pop_front() {
            for &earlier in up(id) {
                if earlier == ancestor {
                    return true;
                }
                if self.depth(earlier) >= self.depth(ancestor) && seen.insert(earlier) {
                    pending.push_back(earlier);
                }
            }
        }
        false
    }

    /// What `next` leads to from `start` in one to `steps` steps, nearest first.
    pub fn reach<'a>(
        start: impl IntoIterator<Item = NodeId>,
        steps: usize,
        next: impl Fn(NodeId) -> &'a [NodeId],
    ) -> Vec<NodeId> {
        let mut seen = FxHashSet::default();
        let mut reached = vec![];
        let mut frontier: Vec<NodeId> = start.into_iter().collect();

        for _ in 0..steps {
            for id in std::mem::take(&mut frontier) {
                for &neighbour in next(id) {
                    if seen.insert(neighbour) {
                        frontier.push(neighbour);
                    }
                }
            }
            if frontier.is_empty() {
                break;
            }
            reached.extend(&frontier);
        }
        reached
    }
}

/// The nodes of the path from `first` to its end.
fn path_from(path: &[Step], first: usize) -> Vec<NodeId> {
    let start = path.iter().rposition(|step| step.node == first);
    let steps = &path[start.unwrap_or(0)..];
    steps.iter().map(|step| NodeId(step.node)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(numbers: &[usize]) -> Vec<NodeId> {
        numbers.iter().copied().map(NodeId).collect()
    }

    fn graph(parents: &[&[usize]]) -> Graph {
        Graph::new(parents.iter().map(|numbers| ids(numbers)).collect())
    }

    #[test]
    fn depth_is_the_longest_path() {
        let mut graph = graph(&[&[1, 2], &[], &[1]]);
        assert!(graph.sort().is_empty());
        assert_eq!(graph.depth, [2, 0, 1]);
    }

    #[test]
    fn a_cycle_is_reported_without_the_path_to_it_and_is_cut() {
        let mut graph = graph(&[&[1], &[2], &[1]]);
        assert_eq!(graph.sort(), [ids(&[1, 2])]);
        assert!(!graph.is_ancestor(NodeId(1), NodeId(1)));
        assert!(graph.is_ancestor(NodeId(2), NodeId(0)));
    }

    #[test]
    fn a_long_chain_does_not_overflow_the_stack() {
        let mut parents: Vec<_> = (1..100_000).map(|next| vec![NodeId(next)]).collect();
        parents.push(vec![]);
        let mut graph = Graph::new(parents);
        graph.sort();
        assert_eq!(graph.depth(NodeId(0)), 99_999);
    }

    #[test]
    fn the_search_for_an_ancestor_does_not_go_above_it() {
        let mut parents: Vec<_> = (1..1000).map(|next| vec![NodeId(next)]).collect();
        parents.extend([vec![], ids(&[5])]);
        let mut graph = Graph::new(parents);
        graph.sort();

        let steps = std::cell::Cell::new(0);
        let up = |id| {
            steps.set(steps.get() + 1);
            graph.before(id)
        };
        assert!(graph.leads_up_to(NodeId(3), NodeId(0), up));
        assert!(!graph.leads_up_to(NodeId(1000), NodeId(0), up));
        assert!(steps.get() < 10);
    }

    #[test]
    fn reach_gives_the_nearest_first_and_stops_after_its_steps() {
        let graph = graph(&[&[], &[0], &[1], &[0, 2]]);
        let below = |steps| Graph::reach([NodeId(0)], steps, |id| graph.children(id));
        assert_eq!(below(0), []);
        assert_eq!(below(1), ids(&[1, 3]));
        assert_eq!(below(usize::MAX), ids(&[1, 3, 2]));
    }
}
