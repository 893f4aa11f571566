//! WITH clauses: which CTEs are in scope, and which of them are read.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};
use sqlparser::ast::{self, SetExpr, SetOperator};

use super::Problem;
use super::resolver::Resolver;
use super::scope::Scope;
use super::search::Search;
use super::table::{Read, Table, TableId};
use crate::sql::Choice;

/// A CTE is known by the table that was reserved for it.
pub(super) type CteId = TableId;

#[derive(Default)]
pub(super) struct Ctes {
    /// For each comparable name, the CTEs in scope that have it, innermost last.
    in_scope: FxHashMap<String, Vec<CteId>>,
    /// The CTEs whose bodies are being resolved, innermost last.
    open: Vec<CteId>,
    /// The CTEs that each one reads. `None` is the main query.
    reads: FxHashMap<Option<CteId>, Vec<CteId>>,
    /// The name of each as it is written.
    spellings: FxHashMap<CteId, String>,
    /// Those that read themselves.
    recursive: FxHashSet<CteId>,
}

impl Ctes {
    pub fn current(&self) -> Option<CteId> {
        self.open.last().copied()
    }

    /// Finds a CTE by its comparable name, and notes that it is read.
    pub fn read(&mut self, name: &str) -> Option<CteId> {
        let cte = *self.in_scope.get(name)?.last()?;
        self.reads.entry(self.current()).or_default().push(cte);
        if self.open.contains(&cte) {
            self.recursive.insert(cte);
        }
        Some(cte)
    }

    /// `None` for a table that is no CTE.
    pub fn spelling(&self, table: TableId) -> Option<&str> {
        self.spellings.get(&table).map(String::as_str)
    }

    /// The CTEs that the main query reads, directly or through others.
    pub fn used(&self) -> FxHashSet<CteId> {
        let mut used = FxHashSet::default();
        let mut readers = vec![None];
        while let Some(reader) = readers.pop() {
            for &cte in self.reads.get(&reader).into_iter().flatten() {
                if used.insert(cte) {
                    readers.push(Some(cte));
                }
            }
        }
        used
    }

    fn enter(&mut self, name: &str, cte: CteId) {
        self.in_scope.entry(name.to_owned()).or_default().push(cte);
    }

    pub fn leave(&mut self, names: &[String]) {
        for name in names {
            if let Some(namesakes) = self.in_scope.get_mut(name) {
                namesakes.pop();
            }
        }
    }
}

impl<'q> Resolver<'q> {
    /// Brings each CTE into scope, and returns their names.
    pub fn enter_ctes(&mut self, with: &'q ast::With, outer: Option<&Scope>) -> Vec<String> {
        let is_recursive = with.recursive || self.syntax.scoping.implicit_recursion;
        let mut names = vec![];
        let mut ids = vec![];
        for cte in &with.cte_tables {
            let name = self.name(&cte.alias.name);
            names.push(self.syntax.comparable(&name).into_owned());

            let id = self.reserve();
            self.ctes.spellings.insert(id, name);
            ids.push(id);
        }

        // A recursive CTE hides any table of its name from the start, while its columns are still unknown.
        if is_recursive {
            for (name, &id) in names.iter().zip(&ids) {
                self.ctes.enter(name, id);
            }
        }

        for (at, cte) in with.cte_tables.iter().enumerate() {
            self.ctes.open.push(ids[at]);
            self.define(ids[at], cte, is_recursive, outer);
            self.ctes.open.pop();

            if !is_recursive {
                self.ctes.enter(&names[at], ids[at]);
            }
        }
        names
    }

    /// Withdraws the faults of CTEs whose names `outer` has. A CTE is being read there, and the engine
    /// looks around that place for the names which the CTE lacks.
    pub fn lend_to_ctes(&mut self, outer: &Scope) {
        for (fault, cte) in mem::take(&mut self.faults) {
            let is_lent = match fault.problem {
                Problem::MissingColumn => {
                    !matches!(self.search(&fault.name, outer), Search::Missing)
                }
                Problem::MissingTable => !self.tables_named(&fault.name, outer).is_empty(),
                Problem::AmbiguousColumn => false,
            };
            if !is_lent || cte.is_none() {
                self.faults.push((fault, cte));
            }
        }
    }

    fn define(&mut self, id: CteId, cte: &'q ast::Cte, is_recursive: bool, outer: Option<&Scope>) {
        let query = &*cte.query;
        let is_plain_union = query.with.is_none()
            && query.order_by.is_none()
            && query.limit_clause.is_none()
            && query.fetch.is_none();

        let body = match &*query.body {
            // The first arm gives the names that the second reads.
            SetExpr::SetOperation {
                left,
                right,
                op,
                set_quantifier,
            } if is_recursive && is_plain_union && *op == SetOperator::Union => {
                let first = self.body(left, outer);
                self.stand_for(id, first, cte);
                let rest = self.body(right, outer);
                let choice = if self.ctes.recursive.contains(&id) {
                    Choice::Recursion
                } else {
                    Choice::SetOperation
                };
                self.set_operation(first, rest, *op, *set_quantifier, choice)
            }
            _ => self.query(query, outer),
        };
        self.stand_for(id, body, cte);
    }

    /// Makes the table that was reserved for a CTE show another's columns, under the CTE's names.
    fn stand_for(&mut self, id: CteId, body: TableId, cte: &ast::Cte) {
        let renamed = self.renamed(body, &cte.alias);
        let renamed = self.with_distinct_names(renamed);
        let earlier = &self[id].columns;
        let now = &self[renamed].columns;

        // Names may be bound to the positions of the first arm already. A shorter list would leave them
        // pointing past its end.
        self.tables[id.0] = if earlier.len() > now.len() {
            let reads = vec![Read::Whole(renamed), Read::Rows(renamed)];
            Table::opaque(reads)
        } else {
            self[renamed].passed_on(renamed)
        };
    }
}
