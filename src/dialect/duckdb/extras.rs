//! What a table or view has besides its rows, and the views that read it.
//!
//! DuckDB has no dynamic DDL, so a script cannot make again what it finds. It fails by name instead, unless the project
//! made the thing. A comment takes only a constant, so the record of that is an enum type beside the relation.

use super::DuckDb;
use super::steps::Transaction;
use crate::dialect::flat::flatten;
use crate::dialect::{Dialect, Part, standard};
use crate::ir::{FIRST_BUILD, Guarded, SchemaChange, Step};
use crate::sql::Statement;
use crate::sql::scan::Kind;

/// Finds in a view's text what takes columns without naming them.
const STAR: &str = r"'(select|distinct|,) ([^ (]+\.)?\*|columns\(|#\d'";

/// What a transaction may do to the relation.
#[derive(Default, Clone, Copy)]
pub(super) struct Care {
    rebuilds: bool,
    /// It builds the table again if the columns change.
    evolves: bool,
    drops_columns: bool,
    /// It has hooks, a contract or comments.
    makes_extras: bool,
    /// It makes some of those only on a first build, so a change of columns would lose them.
    pub makes_extras_once: bool,
    is_checked: bool,
}

impl Care {
    pub fn of(steps: &[Step]) -> Self {
        let mut care = Self::default();
        care.add(steps, false);
        care
    }

    fn add(&mut self, steps: &[Step], afresh: bool) {
        for Guarded { when, item } in flatten(steps) {
            match item {
                Step::Build(build) => {
                    let has_contract = build.definition.is_some();
                    self.rebuilds |= when.is_empty() || afresh;
                    self.makes_extras |= has_contract;
                    self.makes_extras_once |= has_contract;
                }
                Step::Reconcile(policy) if !afresh => {
                    self.evolves |= matches!(
                        policy,
                        SchemaChange::AppendNewColumns | SchemaChange::SyncAllColumns
                    );
                    self.drops_columns |= *policy == SchemaChange::SyncAllColumns;
                }
                Step::Run(_) | Step::CloseVersions(_) | Step::Comment(_) => {
                    self.makes_extras = true;
                    self.makes_extras_once |= when.contains(&FIRST_BUILD);
                }
                Step::Batches(window, steps) => self.add(steps, window.afresh),
                _ => {}
            }
        }
    }

    pub fn records(self) -> bool {
        self.rebuilds || self.evolves || self.makes_extras
    }

    fn reshapes(self) -> bool {
        self.rebuilds || self.drops_columns
    }
}

/// A regular expression for a name, as it stands in a view's text once the quotes are gone.
fn pattern(name: &str) -> String {
    let mut pattern = String::new();
    for character in name
        .to_lowercase()
        .chars()
        .filter(|character| *character != '"')
    {
        if character.is_ascii_punctuation() && character != '_' {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern
}

impl Transaction<'_> {
    fn collations(&self) -> String {
        self.out.text(
            "collations",
            &[(
                "is_target",
                &DuckDb.is_relation(&self.out.plan.relation, "table_name"),
            )],
        )
    }

    /// Marks the index that a hook has just made on another table, whose own record cannot know of it.
    pub fn mark_index(&mut self, statement: &Statement) {
        let tokens = &statement.tokens;
        if !statement.starts_with_any("create")
            || !tokens.iter().take(3).any(|token| token.is("index"))
        {
            return;
        }
        let Some(on) = tokens.iter().position(|token| token.is("on")) else {
            return;
        };

        // An index is in its table's schema.
        let mut qualifiers = String::new();
        let mut rest = &tokens[on + 1..];
        while let [part, dot, after @ ..] = rest
            && dot.kind == Kind::Dot
        {
            qualifiers.push_str(&format!("{}.", part.text));
            rest = after;
        }

        let table = rest.first().and_then(|token| token.name(DuckDb.syntax()));
        if table
            .is_some_and(|table| !table.eq_ignore_ascii_case(&self.out.plan.relation.identifier))
        {
            self.out.sql(&format!(
                "comment on index {qualifiers}{} is 'delsert'",
                tokens[on - 1].text
            ));
        }
    }

    pub fn note_extras(&mut self) {
        if self.care.records() {
            let relation = &self.out.plan.relation;
            let is_record =
                DuckDb.is_relation(&relation.sibling(relation.work_name("made")), "type_name");
            let entry = self.out.text("entry", &[]);
            self.section(
                "note_extras",
                &[
                    ("is_record", &is_record),
                    ("entry", &entry),
                    ("collations", &self.collations()),
                ],
            );
        }
        if self.care.reshapes() {
            self.section("note_shape", &[("moment", "before")]);
        }
    }

    /// Fails if the transaction has lost what others made. That is due before its first commit only.
    pub fn refuse_harm(&mut self) {
        if std::mem::replace(&mut self.care.is_checked, true) {
            return;
        }

        if self.care.rebuilds || self.care.evolves {
            let when = if self.care.rebuilds {
                "true"
            } else {
                "getvariable('delsert_evolved') is not null"
            };
            // A comment goes with its column.
            let target_text = DuckDb.literal(&self.out.target());
            let lost = self.out.text(
                "lost_extras",
                &[("when", when), ("target_text", &target_text)],
            );
            let before = format!("rebuilding {} would lose ", self.out.plan.relation);
            let after = "; make it in the project, or drop it or the relation";
            self.refuse(
                &[],
                &standard::names_found(&DuckDb, [&before, after], &lost),
            );
        }
        if self.care.rebuilds {
            // The new relation has only what the project made.
            self.out.sql("set variable delsert_theirs = null");
        }
        if self.care.reshapes() {
            self.refuse_harm_to_views();
        }
    }

    fn refuse_harm_to_views(&mut self) {
        let plan = self.out.plan;
        let rebuilt: Vec<String> = plan
            .rebuilt_next
            .iter()
            .map(|relation| DuckDb.literal(&relation.to_string().to_lowercase()))
            .collect();
        self.out.script.push("; set variable delsert_rebuilt = [");
        self.out
            .script
            .parts
            .push(Part::OfSelection(rebuilt.join(", ")));
        self.out.script.push("]::varchar[]\n");

        let schema = plan.relation.schema.to_lowercase();
        let name = pattern(&plan.relation.identifier);
        let mut qualifiers = pattern(&schema);
        let mut in_reach = format!("lower(schema_name) = {}", DuckDb.literal(&schema));
        if schema == "main" {
            // Every view looks there for a bare name, and the database's name alone stands for it.
            in_reach = "true".into();
            if !plan.relation.database.is_empty() {
                qualifiers = format!("main| {}", pattern(&plan.relation.database));
            }
        }

        self.section("note_shape", &[("moment", "after")]);
        self.section(
            "readers",
            &[
                (
                    "qualified",
                    &DuckDb.literal(&format!(r"(^|[ .(]|from|join)({qualifiers})\.{name}[ ,;)]")),
                ),
                ("in_reach", &in_reach),
                ("star", STAR),
                (
                    "bare",
                    &DuckDb.literal(&format!(r"(from|join| ,) \(*{name}[ ,;)]")),
                ),
                (
                    "shadowed",
                    &DuckDb.literal(&format!(
                        r"(with|recursive|,) ?{name} as (\(|materialized|not )"
                    )),
                ),
            ],
        );
        let before = format!(
            "the new columns of {} would break or change the view ",
            plan.relation
        );
        let after = "; build it in the same run, or change or drop it first";

        // A CTE or a last SELECT that is only `select * from name` passes its columns on by name, so its star is
        // no reason to distrust a UNION or a `group by 1` elsewhere in the view.
        let harmed = self.out.text("harmed_readers", &[("star", STAR)]);
        self.refuse(
            &[],
            &standard::names_found(&DuckDb, [&before, after], &harmed),
        );
        self.section("bind_readers", &[]);
        self.counted += 1;
    }

    pub fn record_extras(&mut self) {
        if !self.care.records() {
            return;
        }

        // A query alone can give a table nothing but collations, which are cheaper to list.
        let (entry, made) = if self.care.makes_extras || self.care.evolves {
            let is_theirs =
                "list_contains(coalesce(getvariable('delsert_theirs')::varchar[], []), entry)";
            (
                "entry".to_owned(),
                format!("delsert_extras where not {is_theirs}"),
            )
        } else {
            (
                self.out.text("entry", &[]),
                format!("({})", self.collations()),
            )
        };
        let record = self.out.plan.relation.work_name("made");
        self.section(
            "record",
            &[("record", &record), ("entry", &entry), ("made", &made)],
        );
        self.out.sql("drop view delsert_extras");
    }
}
