//! The edges of one vertex, in either direction.

use super::{Branch, Edge, Lineage, Part, Reader, Role, TableId, Vertex};

impl Lineage {
    /// What a vertex is directly made from. An edge may come more than once.
    pub fn upstream(&self, vertex: &Vertex) -> Vec<Edge> {
        let id = vertex.table;
        let table = self.table(id);
        let mut edges = vec![];

        match &vertex.part {
            Part::Column(name) => {
                for branch in &table.branches {
                    self.push_sources(branch, name, &mut edges);
                }
            }
            Part::Others => {
                for branch in &table.branches {
                    self.push_sources_of_others(id, branch, &mut edges);
                }
            }
            Part::Rows => edges.extend_from_slice(&table.rows),
            Part::All => {
                let edge = |part| Edge::new(id, part, Role::Value);
                return self.columns(id).map(edge).collect();
            }
            Part::Unknown => {
                for &input in table.unknown.iter().flat_map(|it| &it.may_read) {
                    edges.push(Edge::new(input, Part::All, Role::Unknown));
                    edges.push(Edge::new(input, Part::Rows, Role::Unknown));
                }
                return edges;
            }
        }

        if table.unknown.is_some() {
            edges.push(Edge::new(id, Part::Unknown, Role::Unknown));
        }
        edges
    }

    fn push_sources(&self, branch: &Branch, name: &str, edges: &mut Vec<Edge>) {
        if let Some(sources) = branch.listed.get(&*self.syntax.comparable(name)) {
            edges.extend_from_slice(sources);
            return;
        }

        for source in &branch.unlisted {
            let input = source.vertex.table;
            if source.vertex.part != Part::Others {
                edges.push(source.clone());
            } else if self.table(input).is_open || self.knows(input, name) {
                edges.push(Edge::new(input, self.column(input, name), source.role));
            }
        }
    }

    fn push_sources_of_others(&self, id: TableId, branch: &Branch, edges: &mut Vec<Edge>) {
        for source in &branch.unlisted {
            if source.vertex.part != Part::Others {
                edges.push(source.clone());
                continue;
            }

            // The input may know the name of a column that is only one of the others here.
            let input = source.vertex.table;
            for part in self.columns(input) {
                if !matches!(&part, Part::Column(name) if self.knows(id, name)) {
                    edges.push(Edge::new(input, part, source.role));
                }
            }
        }
    }

    /// What is directly made from a vertex. An edge may come more than once.
    pub fn downstream(&self, vertex: &Vertex) -> Vec<Edge> {
        let id = vertex.table;
        let table = self.table(id);
        let mut edges = vec![];

        match &vertex.part {
            Part::Column(name) => {
                self.push_readers(id, &vertex.part, &mut edges);
                self.push_namesakes(id, name, &mut edges);
            }
            Part::Others => self.push_readers_of_others(id, &mut edges),
            Part::All | Part::Rows => {
                self.push_readers(id, &vertex.part, &mut edges);
                return edges;
            }
            Part::Unknown => {
                let parts = self.columns(id).chain([Part::Rows]);
                return parts.map(|it| Edge::new(id, it, Role::Unknown)).collect();
            }
        }

        if table.readers.contains_key(&Part::All) {
            edges.push(Edge::new(id, Part::All, Role::Value));
        }
        edges
    }

    fn readers(&self, id: TableId, part: &Part) -> &[Reader] {
        self.table(id).readers.get(part).map_or(&[], Vec::as_slice)
    }

    fn push_readers(&self, id: TableId, part: &Part, edges: &mut Vec<Edge>) {
        for reader in self.readers(id, part) {
            match *reader {
                Reader::One(ref edge) => edges.push(edge.clone()),
                Reader::Unlisted(table, branch, role) => {
                    for column in self.columns(table) {
                        // A column that the reader lists, or that both tables know, has edges of its own.
                        if let Part::Column(name) = &column {
                            let is_passed_on = *part == Part::Others && self.knows(id, name);
                            if is_passed_on || self.lists(table, branch, name) {
                                continue;
                            }
                        }
                        edges.push(Edge::new(table, column, role));
                    }
                }
            }
        }
    }

    /// The columns that a star makes of this one.
    fn push_namesakes(&self, id: TableId, name: &str, edges: &mut Vec<Edge>) {
        for reader in self.readers(id, &Part::Others) {
            if let Reader::Unlisted(table, branch, role) = *reader
                && !self.lists(table, branch, name)
                && (self.table(table).is_open || self.knows(table, name))
            {
                edges.push(Edge::new(table, self.column(table, name), role));
            }
        }
    }

    /// A column whose name is not known may be any that a query names and the table does not list.
    fn push_readers_of_others(&self, id: TableId, edges: &mut Vec<Edge>) {
        self.push_readers(id, &Part::Others, edges);
        for part in self.presumed_columns(id) {
            self.push_readers(id, part, edges);
        }
    }

    /// The columns that queries read from a table, and that it is not known to have.
    pub(super) fn presumed_columns(&self, id: TableId) -> impl Iterator<Item = &Part> {
        let read = self.table(id).readers.keys();
        read.filter(move |part| matches!(part, Part::Column(name) if !self.knows(id, name)))
    }

    fn knows(&self, id: TableId, name: &str) -> bool {
        self.table(id).columns.find(name, self.syntax).is_some()
    }

    fn lists(&self, id: TableId, branch: usize, name: &str) -> bool {
        let listed = &self.table(id).branches[branch].listed;
        listed.contains_key(&*self.syntax.comparable(name))
    }
}
