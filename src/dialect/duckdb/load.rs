//! Fitting a batch and its table to each other, and loading the one into the other.

use crate::dialect::standard::NewColumns;
use std::fmt::Display;

use super::steps::Transaction;
use super::values::test;
use super::{DuckDb, text};
use crate::dialect::flat::{Key, all_of};
use crate::dialect::{Dialect, standard};
use crate::ir::{
    ColumnDefinition, Condition, EventRange, Load, NullKeys, SchemaChange, Updated, WorkTable,
};
use crate::sql::edit::KeyPart;

const JOIN_WIDER: &str = "join (select name as wide_name, type as wide \
    from pragma_table_info('temp.main.delsert_wider')) on lower(wide_name) = lower(name)";

/// A text's bytes, which no collation applies to. For any other type it is a constant.
pub(super) fn letters(value: &str) -> String {
    format!("encode(if(typeof({value}) = 'VARCHAR', {value}::varchar, ''))")
}

/// What equality lacks under a collation. The planner drops it for any type but text.
pub(super) fn same_letters(a: &str, b: &str) -> String {
    format!(
        "(typeof({a}) <> 'VARCHAR' or encode({a}::varchar) is not distinct from encode({b}::varchar))"
    )
}

/// Text keys compare exactly, unless the key itself names a collation.
fn is_exact(part: &KeyPart) -> bool {
    !matches!(part, KeyPart::Expression(sql) if text::has_word(sql, "collate"))
}

/// Whether two rows have the same key. Each pair is one part of it, as the two rows have it.
fn same_key(load: &Load, pairs: impl Iterator<Item = (String, String)>) -> String {
    let equals = if load.null_keys == NullKeys::Distinct {
        "="
    } else {
        "is not distinct from"
    };
    let mut tests = vec![];
    for (part, (a, b)) in load.key.iter().zip(pairs) {
        tests.push(format!("{a} {equals} {b}"));
        if is_exact(part) {
            tests.push(same_letters(&a, &b));
        }
    }
    tests.join("\n    and ")
}

fn and(condition: Option<impl Display>) -> String {
    condition.map_or(String::new(), |condition| format!(" and {condition}"))
}

fn lowercase_list<'n>(names: impl Iterator<Item = &'n str>) -> String {
    let literals: Vec<String> = names
        .chain([""])
        .map(|name| DuckDb.literal(&name.to_lowercase()))
        .collect();
    literals.join(", ")
}

impl Transaction<'_> {
    pub fn reconcile(&mut self, when: &[Condition], policy: SchemaChange) {
        self.section("pair_columns", &[]);
        match policy {
            SchemaChange::AppendNewColumns => {
                self.add_declared_columns();
                self.evolve(when, "coalesce(stored, brought)", "");
            }
            SchemaChange::SyncAllColumns => {
                self.add_declared_columns();
                self.section("widen", &[]);
                self.keep_values(&self.out.target(), ["stored", "wide"], JOIN_WIDER);
                self.evolve(when, "if(brought is null, null, wide)", JOIN_WIDER);
                self.out.sql("drop table temp.delsert_wider");
            }
            SchemaChange::Ignore => self.refuse(when, &self.out.text("unselected", &[])),
            SchemaChange::Fail => {
                let tables = [
                    &self.out.plan.relation,
                    &self.out.work_table(WorkTable::Batch),
                ];
                let retyped = Some("a.col_type <> b.col_type");
                if let Some(query) =
                    standard::column_changes(&DuckDb, tables, policy, NewColumns::Altered, retyped)
                {
                    self.refuse(when, &query);
                }
            }
        }
        if policy != SchemaChange::Fail {
            self.keep_values("temp.delsert_batch", ["brought", "stored"], "");
        }

        // A new column that the table failed to get stays in the list, so that the insert fails too.
        let loaded = if policy == SchemaChange::Ignore {
            "stored is not null and brought is not null"
        } else {
            "brought is not null"
        };
        self.section("conform", &[("loaded", loaded)]);
        self.section("list_columns", &[("loaded", loaded)]);
    }

    /// A snapshot matches its rows before it adds columns, so its batch takes the stored types early.
    pub fn conform_versions(&mut self) {
        self.section("pair_columns", &[]);
        self.keep_values("temp.delsert_batch", ["brought", "stored"], "");
        self.section("conform", &[("loaded", "brought is not null")]);
        self.out.sql("create or replace temp table delsert_batch as from query(getvariable('delsert_loaded'))");
    }

    /// Building the table again would lose the contract's constraints.
    fn add_declared_columns(&mut self) {
        for ColumnDefinition {
            name, data_type, ..
        } in self.declared
        {
            let column = DuckDb.column(name);
            self.out.sql(&format!(
                "alter table {} add column if not exists {column} {data_type}",
                self.out.target()
            ));
        }
    }

    /// Gives each column the type that `wanted` says, and drops one for which that is NULL.
    fn evolve(&mut self, when: &[Condition], wanted: &str, join: &str) {
        let when = all_of(when, test).unwrap_or("true".into());
        self.section(
            "plan_columns",
            &[("wanted", wanted), ("wider", join), ("when", &when)],
        );
        if self.care.makes_extras_once {
            self.refuse(&[], &self.out.text("constrained", &[]));
        }
        self.section("evolve", &[]);
        self.make_indexes();
    }

    /// Fails if a value of `relation` would change on its way from its own type into the other.
    fn keep_values(&mut self, relation: &str, [own, other]: [&str; 2], join: &str) {
        let relation = DuckDb.literal(relation);
        self.section(
            "keep_values",
            &[
                ("relation", &relation),
                ("own", own),
                ("other", other),
                ("wider", join),
            ],
        );
        self.refuse(&[], &self.out.text("changed_values", &[]));
    }

    /// `replaced` narrows the stored rows to those that the load may change.
    fn guard_null_keys(
        &mut self,
        when: &[Condition],
        load: &Load,
        keyless: &str,
        replaced: Option<&String>,
    ) {
        if load.null_keys == NullKeys::Guarded {
            self.refuse(
                &[],
                &self.out.text(
                    "keyless_rows",
                    &[("keyless", keyless), ("narrowed", &and(replaced))],
                ),
            );
        }

        // For a key of one part, the copies that were just asked for keep the count.
        let is_implied = load.null_keys == NullKeys::Guarded && load.key.len() == 1;
        if load.null_keys.keeps_count() && !is_implied {
            let mut key = load.key.clone();
            if key.len() > 1 {
                let exact = load.key.iter().filter(|part| is_exact(part));
                key.extend(exact.map(|part| KeyPart::Expression(letters(&DuckDb.key_part(part)))));
            }
            let exact = Load {
                key,
                predicate: None,
                columns: None,
                ..*load
            };
            let tables = [
                &self.out.plan.relation,
                &self.out.work_table(WorkTable::Load),
            ];
            self.refuse(
                when,
                &standard::null_keys_keep_rows(
                    &DuckDb,
                    tables,
                    &exact,
                    replaced.map(String::as_str),
                ),
            );
        }
    }

    pub fn replace(&mut self, when: &[Condition], load: &Load) {
        let Key {
            parts,
            names,
            selected: keys,
        } = self.out.key(load);
        let keyless = parts.join(" is null and ") + " is null";
        let replaced = load.predicate.as_ref().map(ToString::to_string);
        self.guard_null_keys(when, load, &keyless, replaced.as_ref());

        // A key that the batch lacks must be an error, and not the stored row's column. The guard has seen to that.
        if !load.null_keys.keeps_count() {
            self.count_if(&format!(
                "not exists (select {keys} from delsert_load limit 0)"
            ));
        }

        let narrowed = and(load.predicate.as_ref());
        if let [key] = &parts[..] {
            // IN is the faster, but only on one column is its treatment of NULL certain.
            let mut exactly = narrowed.clone();
            if is_exact(&load.key[0]) {
                exactly += &format!("\n  and {}", self.out.text("exactly_in", &[("key", key)]));
            }
            self.execute(
                &self
                    .out
                    .text("delete_by_one", &[("key", key), ("narrowed", &exactly)]),
            );
            if load.null_keys != NullKeys::Distinct {
                // It names nothing that the first delete does not.
                self.section("delete_null", &[("key", key), ("narrowed", &narrowed)]);
            }
        } else {
            let matching = same_key(load, names.into_iter().zip(parts));
            self.execute(&self.out.text(
                "delete",
                &[
                    ("keys", &keys),
                    ("matching", &matching),
                    ("narrowed", &narrowed),
                ],
            ));
        }
        self.insert(WorkTable::Load);
    }

    pub fn merge(&mut self, when: &[Condition], load: &Load, updated: &Updated) {
        let parts = self.out.key(load).parts;
        let pairs = self.out.merge_pairs(load).into_iter();
        let matching = same_key(load, pairs) + &and(load.predicate.as_ref());
        let tables = [
            &self.out.plan.relation,
            &self.out.work_table(WorkTable::Load),
        ];

        let (Updated::Only(names) | Updated::AllBut(names)) = updated;
        if !names.is_empty() && load.columns.is_none() {
            let batch = self.out.work_table(WorkTable::Batch);
            self.refuse(
                when,
                &standard::merged_columns_exist(&DuckDb, [tables[0], &batch], names),
            );
        }

        // A merge's predicate may read the batch's row too.
        let keyless = parts.join(" is null and ") + " is null";
        let is_matched =
            format!("exists (from delsert_load as DBT_INTERNAL_SOURCE where {matching})");
        self.guard_null_keys(
            when,
            load,
            &keyless,
            load.predicate.is_some().then_some(&is_matched),
        );
        self.refuse(
            when,
            &standard::merge_is_unambiguous(&DuckDb, tables, load, &matching),
        );

        let listed = if matches!(updated, Updated::Only(_)) {
            "in"
        } else {
            "not in"
        };
        let updated = format!(
            "lower(name) {listed} ({}) or lower(name) in ({})",
            lowercase_list(names.iter().map(String::as_str)),
            lowercase_list(load.key.iter().map(KeyPart::as_written))
        );
        self.section(
            "find_new",
            &[("updated", &updated), ("matching", &matching)],
        );

        // PREPARE does not take a MERGE, so its join is bound apart.
        let source = self.out.text("merge_source", &[("matching", &matching)]);
        self.count_if(&format!(
            "not exists (from {} as DBT_INTERNAL_DEST join {source} limit 0)",
            self.out.target()
        ));
        self.section("merge", &[("source", &source)]);
        self.insert(WorkTable::New);
        self.out.sql("drop table temp.delsert_new");
    }

    /// Each batch has been cut to its own period as it was staged.
    pub fn replace_window(&mut self, when: &[Condition], range: &EventRange) {
        // dbt gives the table no alias here, so a predicate may use its name.
        let wants_alias = range.predicate.as_ref().is_some_and(|all| {
            all.0
                .iter()
                .any(|sql| text::has_word(sql, "DBT_INTERNAL_DEST"))
        });
        let delete = self.out.text(
            "delete_window",
            &[
                (
                    "alias",
                    if wants_alias {
                        " as DBT_INTERNAL_DEST"
                    } else {
                        ""
                    },
                ),
                ("column", &range.column),
                (
                    "period",
                    self.batches.map_or("day", |batches| batches.period),
                ),
                ("when", &all_of(when, test).unwrap_or("true".into())),
                ("narrowed", &and(range.predicate.as_ref())),
            ],
        );
        self.execute(&delete);
        self.insert(WorkTable::Load);
    }

    pub fn replace_all(&mut self, when: &[Condition]) {
        let condition = all_of(when, test).unwrap_or("true".into());
        self.execute(&format!(
            "delete from {} where {condition}",
            self.out.target()
        ));
        self.append(when);
    }

    pub fn append(&mut self, when: &[Condition]) {
        let condition = all_of(when, test).unwrap_or("true".into());
        self.execute(&format!(
            "insert into {} by name from delsert_load where {condition}",
            self.out.target()
        ));
    }

    fn insert(&mut self, source: WorkTable) {
        self.execute(&format!(
            "insert into {} by name from {}",
            self.out.target(),
            self.out.work(source)
        ));
    }
}
