//! Whether one version of a query selects every row that the other does.

use rustc_hash::FxHashSet;
use sqlparser::ast::{BinaryOperator, SetOperator};

use super::term::{JoinKind, Label, TermId, Terms};
use crate::resolve::resolver::with_more_stack;

/// How many pairs of terms a proof may look at. Past this, it fails.
const MOST_STEPS: usize = 1_000_000;

/// The values that an aggregate or a window divides the rows by. Rows may then only be added as
/// whole groups, or the old rows would get other values. `None` if any row may be added.
type Keys = Option<FxHashSet<TermId>>;

pub(super) struct Proof<'t> {
    pub terms: &'t Terms,
    steps: usize,
    /// The bounds at hand may be compared as text, where numbers have another order.
    pub is_textual: bool,
}

impl<'t> Proof<'t> {
    pub fn new(terms: &'t Terms) -> Self {
        Self {
            terms,
            steps: 0,
            is_textual: false,
        }
    }

    pub fn step(&mut self, work: impl FnOnce(&mut Self) -> bool) -> bool {
        self.steps += 1;
        self.steps <= MOST_STEPS && with_more_stack(|| work(self))
    }

    pub fn widens(&mut self, old: TermId, new: TermId) -> bool {
        self.rows(old, new, &None)
    }

    fn rows(&mut self, old: TermId, new: TermId, keys: &Keys) -> bool {
        if old == new {
            return true;
        }

        let mut keys = keys.clone();
        for rows in [old, new] {
            for &partition in self.terms.partitions.get(&rows).into_iter().flatten() {
                keys = self.narrowed(&keys, partition);
            }
        }
        self.step(|this| this.last_step(old, new, &keys))
    }

    fn last_step(&mut self, old: TermId, new: TermId, keys: &Keys) -> bool {
        let (old_label, before) = self.terms.view(old);
        let (label, after) = self.terms.view(new);
        if *old_label == Label::Filter && *label != Label::Filter {
            let dropped = &self.terms[before[1]].parts;
            return self.conditions(dropped, &[], keys) && self.rows(before[0], new, keys);
        }
        if old_label != label || before.len() != after.len() {
            return false;
        }

        match label {
            Label::Filter => self.chosen(before, after, keys, keys),
            Label::Expand => before[1..] == after[1..] && self.rows(before[0], after[0], keys),
            Label::Distinct if self.is_plain_distinct(new) => {
                before[1..] == after[1..] && self.rows(before[0], after[0], keys)
            }
            Label::Group | Label::Distinct => {
                let is_total = self.terms[after[1]].parts.is_empty();
                let keys = self.narrowed(keys, after[1]);
                !is_total && before[1..] == after[1..] && self.rows(before[0], after[0], &keys)
            }
            Label::Joined => self.joins(before, after, keys),
            Label::SetOperation(operator, _) => {
                let takes_away = !matches!(operator, SetOperator::Union | SetOperator::Intersect);
                if before[2] != after[2] || takes_away && before[1] != after[1] {
                    return false;
                }
                (0..2).all(|arm| {
                    let keys = self.within(keys, |label, parts| match (label, parts) {
                        (Label::Gathered, [_, _]) => Some(parts[arm]),
                        _ => None,
                    });
                    self.rows(before[arm], after[arm], &keys)
                })
            }
            _ => false,
        }
    }

    /// DISTINCT ON has its order as a part, even an empty one. Plain DISTINCT has none.
    fn is_plain_distinct(&self, rows: TermId) -> bool {
        self.terms[rows].parts.len() == 2
    }

    /// For the parts of a filter or a join: its rows, and its conditions.
    fn chosen(&mut self, old: &[TermId], new: &[TermId], keys: &Keys, inner: &Keys) -> bool {
        let terms = self.terms;
        self.conditions(&terms[old[1]].parts, &terms[new[1]].parts, keys)
            && self.rows(old[0], new[0], inner)
    }

    /// A new row on the outer side of a join would take the place of a row of NULLs.
    fn joins(&mut self, old: &[TermId], new: &[TermId], keys: &Keys) -> bool {
        let terms = self.terms;
        let is_kind = |join: &TermId, kinds: [JoinKind; 2]| {
            kinds.map(Label::Join).contains(&terms[*join].label)
        };
        if new
            .iter()
            .any(|it| is_kind(it, [JoinKind::Right, JoinKind::Full]))
        {
            return false;
        }

        for (side, (old, new)) in old.iter().zip(new).enumerate() {
            if old == new {
                continue;
            }
            let inner = self.within(keys, |label, parts| {
                (*label == Label::Side(side)).then(|| parts[0])
            });
            let is_wider = terms[*old].label == terms[*new].label
                && is_kind(new, [JoinKind::Comma, JoinKind::Inner])
                && self.chosen(&terms[*old].parts, &terms[*new].parts, keys, &inner);
            if !is_wider {
                return false;
            }
        }
        true
    }

    fn narrowed(&self, keys: &Keys, list: TermId) -> Keys {
        let listed = self.terms[list].parts.iter().copied();
        let is_kept = |key: &TermId| keys.as_ref().is_none_or(|keys| keys.contains(key));
        Some(listed.filter(is_kept).collect())
    }

    /// The keys as one input of a join or a set operation has them.
    fn within(&self, keys: &Keys, inner: impl Fn(&Label, &[TermId]) -> Option<TermId>) -> Keys {
        let terms = keys.as_ref()?.iter().map(|&key| &self.terms[key]);
        Some(terms.filter_map(|it| inner(&it.label, &it.parts)).collect())
    }

    /// Both lists are sorted.
    fn conditions(&mut self, old: &[TermId], new: &[TermId], keys: &Keys) -> bool {
        let only_in = |one: &[TermId], other: &[TermId]| -> Vec<TermId> {
            let all = one.iter().copied();
            all.filter(|it| other.binary_search(it).is_err()).collect()
        };
        let dropped = only_in(old, new);
        let added = only_in(new, old);

        if let Some(keys) = keys
            && !dropped
                .iter()
                .chain(&added)
                .all(|&it| self.follows_from(keys, it) || self.takes_whole_days(keys, it))
        {
            return false;
        }
        added.iter().all(|&new| {
            // An OR may be added around several old terms.
            old.iter().any(|&old| self.implies(old, new)) || self.has_as_option(new, old)
        })
    }

    fn has_as_option(&mut self, condition: TermId, old: &[TermId]) -> bool {
        let terms = self.terms;
        let (Label::Or, options) = terms.view(condition) else {
            return false;
        };
        options.iter().any(|&option| match terms.view(option) {
            (Label::And, parts) => self.conditions(old, parts, &None),
            _ => false,
        })
    }

    /// Whether a value is the same for all rows that have the same keys.
    pub fn follows_from(&mut self, keys: &FxHashSet<TermId>, value: TermId) -> bool {
        use Label::{
            And, Bracketed, Call, Cast, In, Interval, List, Literal, Minus, Operator, Or, Shape,
            Word,
        };

        if keys.contains(&value) {
            return true;
        }
        self.step(|this| match this.terms.view(value) {
            (Label::Subquery | Label::Exists, _) => !this.terms.is_correlated(value),
            (
                Bracketed | And | Or | Call(_) | Cast(_) | In | Interval(_) | List | Literal(_)
                | Minus | Operator(_) | Shape(_) | Word(_),
                parts,
            ) => parts.iter().all(|&part| this.follows_from(keys, part)),
            _ => false,
        })
    }

    /// Whether `new` is true wherever `old` is.
    fn implies(&mut self, old: TermId, new: TermId) -> bool {
        let terms = self.terms;
        self.step(|this| match (terms.view(old), terms.view(new)) {
            _ if old == new => true,
            ((Label::Or, options), _) => options.iter().all(|&old| this.implies(old, new)),
            (_, (Label::And, parts)) => parts.iter().all(|&new| this.implies(old, new)),
            (_, (Label::Or, options)) if options.iter().any(|&new| this.implies(old, new)) => true,
            ((Label::And, parts), _) => parts.iter().any(|&old| this.implies(old, new)),

            ((Label::Exists, old), (Label::Exists, new)) => this.widens(old[0], new[0]),
            ((Label::In, old), (Label::In, new)) => {
                let before = &terms[old[1]].parts;
                let after = &terms[new[1]].parts;
                old[0] == new[0] && before[1] == after[1] && this.widens(before[0], after[0])
            }
            ((Label::Staged(before), old), (Label::Staged(after), new)) => {
                before == after && old[1..] == new[1..] && this.implies(old[0], new[0])
            }
            _ => this.loosens(old, new),
        })
    }

    fn loosens(&mut self, old: TermId, new: TermId) -> bool {
        let (Some(old), Some(new)) = (self.inequality(old), self.inequality(new)) else {
            return false;
        };
        if new.is_strict && !old.is_strict {
            return false;
        }

        let sides = [old.lesser, old.greater, new.lesser, new.greater];
        self.is_textual =
            self.terms.compares_numbers_as_text && sides.iter().any(|&it| self.may_be_text(it));
        self.is_at_most(new.lesser, old.lesser) && self.is_at_most(old.greater, new.greater)
    }

    /// Whether it may be a text column, or a cast to text. What is computed turns nothing into text.
    fn may_be_text(&self, mut value: TermId) -> bool {
        loop {
            value = match self.terms.view(value) {
                (
                    Label::Bracketed
                    | Label::Side(_)
                    | Label::Outer(_)
                    | Label::Staged(_)
                    | Label::List,
                    &[inner, ..],
                ) => inner,
                (Label::Subquery, parts) => parts[1],
                (Label::Literal(_) | Label::Call(_) | Label::Operator(_) | Label::Minus, _) => {
                    return false;
                }
                _ => return !self.terms.non_texts.contains(&value),
            };
        }
    }

    pub fn inequality(&self, condition: TermId) -> Option<Inequality> {
        let (Label::Operator(operator), &[left, right]) = self.terms.view(condition) else {
            return None;
        };
        let [lesser, greater] = match operator {
            BinaryOperator::Lt | BinaryOperator::LtEq => [left, right],
            BinaryOperator::Gt | BinaryOperator::GtEq => [right, left],
            _ => return None,
        };
        Some(Inequality {
            lesser,
            greater,
            is_strict: matches!(operator, BinaryOperator::Lt | BinaryOperator::Gt),
        })
    }
}

pub(super) struct Inequality {
    pub lesser: TermId,
    pub greater: TermId,
    pub is_strict: bool,
}
