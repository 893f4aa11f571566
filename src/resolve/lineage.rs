//! Following a query's columns and rows back to the stored relations that it reads.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Resolved;
use super::resolver::Resolver;
use super::table::{Kind, Listing, Read, TableId, UNKNOWN_NAME, Unlisted, Value, Values};

#[derive(Debug, Clone, Default)]
pub struct Lineage {
    /// The name of each stored relation that the query reads, once for each mention.
    pub inputs: Vec<Vec<String>>,
    /// The output columns that are known. Those of a plain `select *` are left to `unlisted`, which
    /// tells the same in one entry.
    pub columns: Vec<ColumnLineage>,
    /// Where any other output column comes from. `None` if there are no others.
    pub unlisted: Option<ColumnLineage>,
    /// What chooses the query's rows.
    pub rows: Vec<Source>,
}

#[derive(Debug, Clone, Default)]
pub struct ColumnLineage {
    /// `None` if it is not known.
    pub name: Option<Arc<str>>,
    /// What its value is made from.
    pub values: Vec<Source>,
    /// What chooses the rows of the subqueries that it is made from.
    pub rows: Vec<Source>,
}

/// A part of a stored relation.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// The position in [`Lineage::inputs`].
    pub input: usize,
    pub part: Part,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Column(Arc<str>),
    /// The column of this name, if the relation has one. Its columns are not known.
    Unlisted(Arc<str>),
    /// For [`Lineage::unlisted`]: the column with the output column's own name.
    Namesake,
    /// Any of its columns, which are not known.
    Any,
    /// Which rows it has.
    Rows,
}

impl Resolved<'_> {
    pub fn lineage(&self) -> Lineage {
        let resolver = &self.resolver;
        let output = &resolver[self.output];
        let is_copy = resolver.copies_stored(self.output);

        let mut columns = vec![];
        if !is_copy {
            for (position, column) in output.columns.iter().enumerate() {
                let mut traced = resolver.trace(Read::Column(self.output, position));
                traced.name = Some(column.name.clone()).filter(|name| &**name != UNKNOWN_NAME);
                columns.push(traced);
            }
        }

        let mut unlisted = None;
        if is_copy || output.listing == Listing::Open {
            unlisted = Some(resolver.trace(Read::Unlisted(self.output, UNKNOWN_NAME.into())));
        }
        Lineage {
            inputs: resolver.inputs.clone(),
            columns,
            unlisted,
            rows: resolver.trace(Read::Rows(self.output)).rows,
        }
    }
}

impl Resolver<'_> {
    /// Whether a table has just the columns of a stored relation.
    fn copies_stored(&self, mut id: TableId) -> bool {
        // Recursive CTEs can copy each other in a circle.
        for _ in 0..self.tables.len() {
            match self[id].values {
                Values::Stored => return true,
                Values::Same(other) => id = other,
                Values::Each { .. } => break,
            }
        }
        false
    }

    /// All that lies behind a read. Whatever is reached through a table's rows only chooses rows.
    fn trace(&self, start: Read) -> ColumnLineage {
        let mut traced = ColumnLineage::default();
        let mut seen = FxHashSet::default();
        let mut waiting = vec![(start, false)];
        let mut behind = vec![];

        while let Some((read, chooses_rows)) = waiting.pop() {
            let chooses_rows = chooses_rows || matches!(read, Read::Rows(_));
            if !seen.insert((read.clone(), chooses_rows)) {
                continue;
            }

            if let Some(source) = self.source_of(&read) {
                let sources = if chooses_rows {
                    &mut traced.rows
                } else {
                    &mut traced.values
                };
                sources.push(source);
            }
            self.push_behind(&read, &mut behind);
            self.push_implied(&read, &mut behind);
            waiting.extend(behind.drain(..).map(|read| (read, chooses_rows)));
        }

        for sources in [&mut traced.values, &mut traced.rows] {
            sources.sort();
            sources.dedup();
        }
        traced
    }

    /// The part of a stored relation that a read is of.
    fn source_of(&self, read: &Read) -> Option<Source> {
        let table = &self[read.table()];
        let Kind::Stored(input) = table.kind else {
            return None;
        };

        let part = match read {
            Read::Column(_, position) => Part::Column(table.columns[*position].name.clone()),
            Read::Unlisted(_, name) if &**name == UNKNOWN_NAME => Part::Namesake,
            Read::Unlisted(_, name) => Part::Unlisted(name.clone()),
            Read::Whole(_) if table.listing == Listing::Open => Part::Any,
            Read::Whole(_) => return None,
            Read::Rows(_) => Part::Rows,
        };
        Some(Source { input, part })
    }

    /// Adds the reads that are one step behind a read.
    pub fn push_behind(&self, read: &Read, behind: &mut Vec<Read>) {
        let id = read.table();
        let table = &self[id];
        match (read, &table.values) {
            (Read::Rows(_), _) => behind.extend_from_slice(&table.rows),

            (Read::Whole(_), Values::Same(other)) => behind.push(Read::Whole(*other)),
            (Read::Whole(_), values) => {
                behind.extend((0..table.columns.len()).map(|position| Read::Column(id, position)));
                if let Values::Each { unlisted, .. } = values {
                    behind.extend(unlisted.iter().map(|it| it.read(Read::Whole)));
                }
            }

            (_, Values::Stored) => {}
            (Read::Column(_, position), Values::Same(other)) => {
                behind.push(Read::Column(*other, *position));
            }
            (Read::Column(_, position), Values::Each { listed, .. }) => match listed.get(*position)
            {
                Some(Value::Copied(other, position)) => {
                    behind.push(Read::Column(*other, *position));
                }
                Some(Value::Computed(_, reads) | Value::Combined(reads)) => {
                    behind.extend_from_slice(reads);
                }
                None => behind.push(Read::Whole(id)),
            },

            (Read::Unlisted(_, name), values) => {
                self.push_listed(id, name, behind);
                match values {
                    Values::Same(other) => behind.push(Read::Unlisted(*other, name.clone())),
                    Values::Each { unlisted, .. } => {
                        let namesake = |table| Read::Unlisted(table, name.clone());
                        behind.extend(unlisted.iter().map(|it| it.read(namesake)));
                    }
                    Values::Stored => {}
                }
            }
        }
    }

    /// The listed columns that a name may be after all: those whose names are unknown, and that of
    /// a recursive CTE which was read before it was complete.
    fn push_listed(&self, id: TableId, name: &str, behind: &mut Vec<Read>) {
        let columns = &self[id].columns;
        if name == UNKNOWN_NAME {
            return;
        }
        if let Some(position) = columns.position(name, self.syntax) {
            behind.push(Read::Column(id, position));
        } else if columns.position(UNKNOWN_NAME, self.syntax).is_some() {
            let unnamed = columns
                .names()
                .enumerate()
                .filter(|(_, name)| *name == UNKNOWN_NAME);
            behind.extend(unnamed.map(|(position, _)| Read::Column(id, position)));
        }
    }
}

impl Read {
    pub fn table(&self) -> TableId {
        match *self {
            Self::Column(table, _)
            | Self::Unlisted(table, _)
            | Self::Whole(table)
            | Self::Rows(table) => table,
        }
    }
}

impl Unlisted {
    /// `of_copied` says what is read of a table whose columns are passed on.
    fn read(&self, of_copied: impl Fn(TableId) -> Read) -> Read {
        match self {
            Self::Copied(table) => of_copied(*table),
            Self::Combined(read) => read.clone(),
        }
    }
}
