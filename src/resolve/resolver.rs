//! The state of one walk over a query's tree.

use std::ops::{Index, Range};
use std::{mem, ptr};

use rustc_hash::FxHashMap;
use sqlparser::ast::{self, Expr, Ident};

use super::ctes::{CteId, Ctes};
use super::join::Merge;
use super::select::Selection;
use super::table::{Draft, Listing, Read, Table, TableId, Unlisted, Value};
use super::{LookUp, Meant, NameFault, Problem, Searched};
use crate::sql::{ColumnType, Syntax};

/// How many columns the stars and joins of one query may copy. Stars over self-joins double their
/// number at each step. Past this, columns are unknown.
const MOST_COPIED_COLUMNS: usize = 2_000_000;

/// A query with more faults than this has one cause for all of them.
const MOST_FAULTS: usize = 100;

pub(super) struct Resolver<'q> {
    pub syntax: &'q Syntax,
    pub stored: LookUp<'q>,
    pub tables: Vec<Table<'q>>,
    /// The name of each stored relation that the query reads, once for each mention.
    pub inputs: Vec<Vec<String>>,
    pub ctes: Ctes,
    /// The SELECT that names the result's columns.
    pub outermost: Option<&'q ast::Select>,
    /// Each with the innermost CTE that it stands in.
    pub faults: Vec<(NameFault, Option<CteId>)>,
    /// The column that each name was found to be, by the address of its expression.
    bindings: FxHashMap<*const Expr, Binding>,
    /// What each name may be that was not found for certain, by the address of its expression.
    candidates: FxHashMap<*const Expr, Vec<Read>>,
    /// The table of each subquery in an expression, by its address.
    subqueries: FxHashMap<*const ast::Query, TableId>,
    /// How each USING or NATURAL join was made.
    pub merges: FxHashMap<TableId, Merge>,
    pub selections: Vec<Selection<'q>>,
    is_lenient: bool,
    copied_columns: usize,
}

/// The column that a name refers to.
#[derive(Debug, Clone)]
pub(super) struct Binding {
    pub table: TableId,
    pub position: usize,
    pub data_type: Option<ColumnType>,
}

impl<'q> Index<TableId> for Resolver<'q> {
    type Output = Table<'q>;

    fn index(&self, id: TableId) -> &Table<'q> {
        &self.tables[id.0]
    }
}

impl<'q> Resolver<'q> {
    pub fn new(syntax: &'q Syntax, stored: LookUp<'q>) -> Self {
        Self {
            syntax,
            stored,
            tables: vec![],
            inputs: vec![],
            ctes: Ctes::default(),
            outermost: None,
            faults: vec![],
            bindings: FxHashMap::default(),
            candidates: FxHashMap::default(),
            subqueries: FxHashMap::default(),
            merges: FxHashMap::default(),
            selections: vec![],
            is_lenient: false,
            copied_columns: 0,
        }
    }

    pub fn add(&mut self, table: Table<'q>) -> TableId {
        self.tables.push(table);
        TableId(self.tables.len() - 1)
    }

    /// An id for a table that something has to refer to before it is complete.
    pub fn reserve(&mut self) -> TableId {
        self.add(Table::opaque(vec![]))
    }

    pub fn bind(&mut self, name: &Expr, binding: Binding) {
        self.bindings.insert(ptr::from_ref(name), binding);
    }

    pub fn binding(&self, name: &Expr) -> Option<&Binding> {
        self.bindings.get(&ptr::from_ref(name))
    }

    pub fn bind_candidates(&mut self, name: &Expr, candidates: Vec<Read>) {
        self.candidates.insert(ptr::from_ref(name), candidates);
    }

    pub fn candidates(&self, name: &Expr) -> &[Read] {
        self.candidates
            .get(&ptr::from_ref(name))
            .map_or(&[], Vec::as_slice)
    }

    pub fn bind_subquery(&mut self, query: &ast::Query, table: TableId) {
        self.subqueries.insert(ptr::from_ref(query), table);
    }

    pub fn subquery_id(&self, query: &ast::Query) -> Option<TableId> {
        self.subqueries.get(&ptr::from_ref(query)).copied()
    }

    pub fn subquery_table(&self, query: &ast::Query) -> Option<&Table<'q>> {
        Some(&self[self.subquery_id(query)?])
    }

    /// Counts columns that are about to be copied, and says whether there is room for them.
    pub fn may_copy(&mut self, count: usize) -> bool {
        self.copied_columns += count;
        self.copied_columns <= MOST_COPIED_COLUMNS
    }

    /// Adds a table's columns to a draft, but for those at the positions `left_out`.
    pub fn copy_columns(&mut self, id: TableId, left_out: &[usize], draft: &mut Draft<'q>) {
        if !self.may_copy(self[id].columns.len()) {
            draft.push_opaque(vec![Read::Whole(id)]);
            return;
        }

        let table = &self[id];
        let mut is_kept = vec![true; table.columns.len()];
        for &position in left_out {
            is_kept[position] = false;
        }
        for (position, column) in table.columns.iter().enumerate() {
            if is_kept[position] {
                draft.push(column.clone(), Value::Copied(id, position));
            }
        }

        draft.inherit_doubt(table);
        if table.listing == Listing::Open {
            draft.push_unlisted(Unlisted::Copied(id));
        }
    }

    /// The name that the engine stores for an identifier.
    pub fn name(&self, ident: &Ident) -> String {
        self.syntax.stored_ident(ident)
    }

    /// The stored form of the last part of a dotted name.
    pub fn last_name(&self, name: &ast::ObjectName) -> Option<String> {
        Some(self.name(last_ident(name)?))
    }

    /// The stored form of a name that has only one part.
    pub fn unqualified_name(&self, name: &ast::ObjectName) -> Option<String> {
        if name.0.len() != 1 {
            return None;
        }
        self.last_name(name)
    }

    /// Whether a fault would be dropped, so that it need not be described.
    pub fn is_quiet(&self) -> bool {
        self.is_lenient || self.faults.len() >= MOST_FAULTS
    }

    pub fn report(&mut self, problem: Problem, ident: &Ident, tables: Vec<Searched>) {
        self.report_with_excuse(problem, ident, tables, None);
    }

    pub fn report_with_excuse(
        &mut self,
        problem: Problem,
        ident: &Ident,
        mut tables: Vec<Searched>,
        excuse: Option<&str>,
    ) {
        if self.is_quiet() {
            return;
        }

        // That the tables may have more columns is no excuse for a name before a dot, unless that can
        // be a column with fields.
        if problem == Problem::MissingTable && !self.syntax.scoping.fields {
            for table in &mut tables {
                table.doubt = None;
            }
        }
        let fault = NameFault {
            problem,
            name: self.name(ident),
            span: span_of(ident),
            tables,
            excuse: excuse.map(Into::into),
            meant: None,
        };
        self.faults.push((fault, self.ctes.current()));
    }

    /// Says what the faults from the one at `first` on may have been meant as.
    pub fn explain(&mut self, first: usize, meant: Option<Meant>) {
        for (fault, _) in &mut self.faults[first..] {
            fault.meant = meant;
        }
    }

    /// Drops those faults, from the one at `first` on, that pass the test.
    pub fn withdraw(&mut self, first: usize, test: impl Fn(&Self, &NameFault) -> bool) {
        for (fault, cte) in self.faults.split_off(first) {
            if !test(self, &fault) {
                self.faults.push((fault, cte));
            }
        }
    }

    pub fn searched(&self, id: TableId, name: Option<&str>) -> Searched {
        Searched {
            name: name.map(str::to_owned),
            columns: self[id].columns.clone(),
            doubt: self[id].doubt.clone(),
        }
    }

    /// Runs a step whose names may follow rules that we do not know, so that none is a fault.
    pub fn leniently<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let was_lenient = mem::replace(&mut self.is_lenient, true);
        let result = step(self);
        self.is_lenient = was_lenient;
        result
    }

    /// Drops the faults that the engine will never meet, and puts the rest in order.
    pub fn settle_faults(&mut self) {
        if self.syntax.scoping.skips_unused_ctes && !self.faults.is_empty() {
            let used = self.ctes.used();
            self.faults
                .retain(|(_, cte)| cte.is_none_or(|cte| used.contains(&cte)));
        }
        self.faults.sort_by_key(|(fault, _)| fault.span.start);
    }
}

pub(super) fn last_ident(name: &ast::ObjectName) -> Option<&Ident> {
    name.0.last()?.as_ident()
}

/// The parser was told that the query is one line, whose columns are bytes.
pub(super) fn span_of(ident: &Ident) -> Range<usize> {
    let offset = |column: u64| (column as usize).saturating_sub(1);
    offset(ident.span.start.column)..offset(ident.span.end.column)
}

/// Runs a recursive step, on a new piece of stack if the current one is nearly full. A chain of
/// operators or unions is a tree as deep as the chain is long.
pub(super) fn with_more_stack<T>(step: impl FnOnce() -> T) -> T {
    const LEAST_FREE_BYTES: usize = 1 << 20;
    const NEW_BYTES: usize = 16 << 20;
    stacker::maybe_grow(LEAST_FREE_BYTES, NEW_BYTES, step)
}
