//! What an ALTER does to a relation that the dump has created.
//!
//! <https://www.postgresql.org/docs/current/sql-altertable.html>

use super::Dump;
use super::table::is_constraint_or_index;
use crate::sql::scan::{self, Kind, Token};

impl Dump<'_> {
    pub(super) fn alter(&mut self, name: &[String], actions: &[Token]) {
        let (schema, own_name) = name.split_at(name.len() - 1);
        let Some(&position) = self.positions.get(name) else {
            return;
        };

        for action in scan::split(actions, Kind::Comma) {
            let starts_with =
                |first, second| action[0].is(first) && scan::is_word_at(action, 1, second);
            let name_from = |at: usize| self.split_name(&action[at..]).0;

            if starts_with("rename", "to") {
                let new_name = name_from(2);
                let kept = if new_name.len() == 1 { schema } else { &[] };
                self.rename(position, [kept, &new_name].concat());
            } else if starts_with("set", "schema") {
                self.rename(position, [&name_from(2), own_name].concat());
            } else if starts_with("attach", "partition") {
                if let Some(&partition) = self.positions.get(&name_from(2)) {
                    self.add_child(name, partition);
                }
            } else if action[0].is_any("inherit of") {
                self.add_child(&name_from(1), position);
            } else if changes_columns(action) {
                self.forget_columns(position);
            }
        }
    }

    fn rename(&mut self, position: usize, name: Vec<String>) {
        let relation = &mut self.schema.relations[position];
        self.positions.remove(&relation.name);
        self.positions.insert(name.clone(), position);
        relation.name = name;
    }

    /// Those of its partitions and other descendants too.
    fn forget_columns(&mut self, position: usize) {
        let mut changed = vec![position];
        while let Some(position) = changed.pop() {
            self.schema.relations[position].columns = None;
            changed.extend(self.children.remove(&position).unwrap_or_default());
        }
    }
}

/// Whether one action may add, drop, rename or retype a column.
fn changes_columns(action: &[Token]) -> bool {
    let [verb, rest @ ..] = action else {
        return false;
    };

    if verb.is("add") {
        return !is_constraint_or_index(rest);
    }
    if verb.is_any("drop rename") {
        // `drop key by_name` is about an index, and `drop key` and `rename key to k` about a column.
        let is_named = rest.len() > 1 && !rest[1].is_any("to cascade restrict");
        return !(is_named && rest[0].is_any("constraint primary foreign check key index"));
    }
    if verb.is("alter") {
        let after_name = if scan::is_word_at(rest, 0, "column attribute") {
            2
        } else {
            1
        };
        let sets_data_type = scan::is_word_at(rest, after_name + 1, "data");
        return sets_data_type || scan::is_word_at(rest, after_name, "type");
    }
    verb.is_any("modify change convert as")
}
