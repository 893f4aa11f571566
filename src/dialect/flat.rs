//! Scripts for engines with no IF. Every statement runs, and one that is not wanted is made to do nothing.

use super::rows::Inserts;
use super::script::Templates;
use super::{Dialect, Part, Script, standard};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{
    self, BATCH, Comments, Condition, Guarded, Load, NullKeys, Piece, Plan, Query, Rows, Step,
    Updated,
};
use crate::sql::{self, Relation, Statement, edit};

/// Where the semicolons go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// At the start of each line. The client then takes the script as one input, and drops the rest of it, COMMIT
    /// included, at the first error. With one at the end of a line it would go on.
    Leading,
    Trailing,
}

pub(super) struct Writer<'a> {
    pub dialect: &'static dyn Dialect,
    pub plan: &'a Plan,
    pub script: &'a mut Script,
    templates: &'static Templates,
    layout: Layout,
    /// The values that every template may use.
    names: Vec<(&'static str, String)>,
    started: bool,
}

impl<'a> Writer<'a> {
    pub fn new(
        dialect: &'static dyn Dialect,
        templates: &'static Templates,
        layout: Layout,
        plan: &'a Plan,
        script: &'a mut Script,
    ) -> Self {
        let Relation {
            schema, identifier, ..
        } = &plan.relation;
        let names = vec![
            ("target", dialect.name_of(&plan.relation)),
            (
                "schema",
                dialect.name_of(&plan.relation.sibling(String::new())),
            ),
            ("identifier", dialect.syntax().quoted(identifier)),
            ("schema_text", dialect.literal(schema)),
            ("identifier_text", dialect.literal(identifier)),
            (
                "remade",
                plan.indexes_of_hooks
                    .iter()
                    .map(|name| dialect.literal(&name.to_lowercase()))
                    .chain(["''".into()])
                    .collect::<Vec<_>>()
                    .join(", "),
            ),
            ("shown", dialect.literal(&plan.relation.to_string())),
            (
                "batch",
                dialect.name_of(&dialect.work_table(&plan.relation, BATCH)),
            ),
        ];
        Self {
            dialect,
            plan,
            script,
            templates,
            layout,
            names,
            started: false,
        }
    }

    pub fn target(&self) -> String {
        self.dialect.name_of(&self.plan.relation)
    }

    pub fn work_table(&self, purpose: &str) -> Relation {
        self.dialect.work_table(&self.plan.relation, purpose)
    }

    pub fn work(&self, purpose: &str) -> String {
        self.dialect.name_of(&self.work_table(purpose))
    }

    pub fn lacks(&self, feature: &str) -> Diagnostic {
        self.dialect.lacks(&self.plan.name, feature)
    }

    /// For engines with COMMENT ON.
    pub fn comment(&mut self, comments: &Comments) {
        let (dialect, target) = (self.dialect, self.target());
        let relation = comments
            .relation
            .iter()
            .map(|text| (format!("{} {target}", comments.kind.name()), text));
        let columns = comments
            .columns
            .iter()
            .map(|(name, text)| (format!("column {target}.{}", dialect.column(name)), text));
        for (object, text) in relation.chain(columns) {
            self.sql(&format!("comment on {object} is {}", dialect.literal(text)));
        }
    }

    fn values<'v>(&'v self, more: &[(&'v str, &'v str)]) -> Vec<(&'v str, &'v str)> {
        more.iter()
            .copied()
            .chain(
                self.names
                    .iter()
                    .map(|(name, value)| (*name, value.as_str())),
            )
            .collect()
    }

    /// One statement from a template, whose first lines may be comments.
    pub fn statement(&mut self, template: &str, values: &[(&str, &str)]) {
        let comments: usize = template
            .split_inclusive('\n')
            .take_while(|line| line.starts_with("--"))
            .map(str::len)
            .sum();
        let mut text = Script::default();
        text.push(&template[..comments]);
        text.push(if self.layout == Layout::Leading && self.started {
            "; "
        } else {
            ""
        });
        text.fill(&template[comments..], &self.values(values));
        // The user's SQL may end in a comment.
        let is_users = matches!(text.parts.iter().rfind(|part| !matches!(part, Part::Text(text) if text.is_empty())), Some(Part::Query(sql)) if sql.lines().next_back().is_some_and(|line| line.contains("--")));
        text.push(match self.layout {
            Layout::Leading => "\n",
            Layout::Trailing if is_users => "\n;\n",
            Layout::Trailing => ";\n",
        });
        self.script.append(text);
        self.started = true;
    }

    pub fn sql(&mut self, statement: &str) {
        self.statement("{{sql}}", &[("sql", statement)]);
    }

    /// Every statement of a section of the dialect's templates.
    pub fn section(&mut self, name: &str, values: &[(&str, &str)]) {
        self.templates
            .statements(name)
            .for_each(|template| self.statement(template, values));
    }

    pub fn text(&self, name: &str, values: &[(&str, &str)]) -> String {
        self.templates.text(name, &self.values(values))
    }

    /// `head` and `tail` go around the rows of each INSERT.
    pub fn rows(&mut self, rows: &Rows, head: &str, tail: &str) {
        let (head, tail) = if self.layout == Layout::Leading {
            (format!("; {head}\n"), format!("{tail}\n"))
        } else {
            (format!("{head}\n"), format!("{tail};\n"))
        };
        self.script.parts.push(Part::Rows(Box::new(Inserts {
            rows: rows.clone(),
            dialect: self.dialect,
            head,
            tail,
        })));
    }

    /// Ends a script of the leading layout.
    pub fn commit(&mut self) {
        self.script.push("; commit;\n");
    }

    /// A statement of the user's or of [`standard`], made to do nothing unless `condition` holds.
    pub fn conditional(&self, sql: &str, condition: Option<&str>) -> Result<String> {
        if ir::has_placeholders(sql) {
            return Err(self.lacks("a statement that holds a value which only the run knows"));
        }
        let Some(condition) = condition else {
            return Ok(sql.to_owned());
        };
        let statements = sql::statements(sql, self.dialect.syntax()).unwrap_or_default();
        let guarded = |statement: &Statement| match statement
            .tokens
            .iter()
            .take(3)
            .find(|token| token.is("index"))
        {
            _ if statement.only_reads() => Some(format!(
                "select * from (\n{}\n) as hook where {condition}",
                statement.text
            )),
            // Making an index once and making it if it is missing come to the same.
            Some(index) if statement.starts_with_any("create") => {
                Some(if statement.has("exists") {
                    sql.to_owned()
                } else {
                    format!(
                        "{} if not exists{}",
                        &sql[..index.end()],
                        &sql[index.end()..]
                    )
                })
            }
            _ => edit::conditional(statement, condition),
        };
        statements.first().and_then(guarded).ok_or_else(|| {
            let help = "only INSERT, UPDATE, DELETE, SELECT and CREATE INDEX can depend on the run here; make the statement safe to run every time";
            self.lacks(&format!("a conditional `{}` statement", sql.split_whitespace().next().unwrap_or_default())).help(help)
        })
    }

    /// The only alternative, on an engine that cannot choose between queries.
    pub fn only<'q>(&self, query: &'q Query) -> Result<&'q str> {
        match &query[..] {
            [only] if !ir::has_placeholders(&only.item) => Ok(&only.item),
            _ => Err(self.lacks("a query that depends on what the run finds")),
        }
    }

    /// The key as a select list with names of our own, and those names.
    pub fn key(&self, load: &Load) -> (Vec<String>, String, Vec<String>) {
        let parts: Vec<String> = load
            .key
            .iter()
            .map(|part| self.dialect.key_part(part))
            .collect();
        let names: Vec<String> = (1..=parts.len())
            .map(|at| format!("delsert_key_{at}"))
            .collect();
        let selected = parts
            .iter()
            .zip(&names)
            .map(|(part, name)| format!("{part} as {name}"))
            .collect::<Vec<_>>()
            .join(", ");
        (parts, selected, names)
    }

    /// Each pair is equal, as the model's setting for NULL has it.
    pub fn matching<A: AsRef<str>, B: AsRef<str>>(
        &self,
        load: &Load,
        pairs: impl IntoIterator<Item = (A, B)>,
    ) -> String {
        let equal = |(a, b): (A, B)| {
            if load.null_keys == NullKeys::Distinct {
                self.dialect.equal(a.as_ref(), b.as_ref())
            } else {
                self.dialect.same(a.as_ref(), b.as_ref())
            }
        };
        pairs
            .into_iter()
            .map(equal)
            .chain(load.predicate.clone())
            .collect::<Vec<_>>()
            .join(" and ")
    }

    /// The condition of a merge, whose key is columns.
    pub fn merge_condition(&self, load: &Load) -> String {
        self.matching(
            load,
            self.key(load).0.iter().map(|part| {
                (
                    format!("DBT_INTERNAL_DEST.{part}"),
                    format!("DBT_INTERNAL_SOURCE.{part}"),
                )
            }),
        )
    }

    /// The checks that must pass before a load. A merge has columns that it `updated`.
    pub fn load_checks(&self, load: &Load, updated: Option<&Updated>) -> Vec<String> {
        let merges = updated.is_some();
        let tables = [&self.plan.relation, &self.work_table(BATCH)];
        let guard = || {
            standard::null_keys_keep_rows(
                self.dialect,
                tables,
                load,
                load.predicate.as_deref().filter(|_| !merges),
            )
        };
        let ambiguous = || {
            standard::merge_is_unambiguous(self.dialect, tables, load, &self.merge_condition(load))
        };
        let names = updated
            .map(|(Updated::Only(names) | Updated::AllBut(names))| names)
            .filter(|names| !names.is_empty() && load.columns.is_none());
        let misspelt =
            names.map(|names| standard::merged_columns_exist(self.dialect, tables, names));
        misspelt
            .into_iter()
            .chain(load.null_keys.keeps_count().then(guard))
            .chain(merges.then(ambiguous))
            .collect()
    }

    /// Statements that undo what the steps' hooks leave in the session. `reset` words that for a setting.
    pub fn session_cleanup(
        &self,
        steps: &[Guarded<Step>],
        drop: &str,
        reset: impl Fn(&str) -> Option<String>,
    ) -> Vec<String> {
        let texts = steps.iter().filter_map(|step| {
            if let Step::Run(sql) = &step.item {
                Some(sql)
            } else {
                None
            }
        });
        let statements =
            texts.flat_map(|sql| sql::statements(sql, self.dialect.syntax()).unwrap_or_default());
        let undo = |statement: Statement| match statement.temporary_object() {
            Some((kind, name)) => Some(format!(
                "{drop} {} if exists {}",
                kind.to_lowercase(),
                self.dialect.temporary_name(name)
            )),
            None => reset(statement.setting()?),
        };
        statements
            .filter_map(undo)
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .collect()
    }
}

/// The conditions as one, if there are any. `test` words each.
pub(super) fn all_of(when: &[Condition], test: impl Fn(Condition) -> String) -> Option<String> {
    (!when.is_empty()).then(|| {
        when.iter()
            .copied()
            .map(test)
            .collect::<Vec<_>>()
            .join(" and ")
    })
}

/// The first build, if a statement that needs the table to exist comes before it. Such a statement is bound even
/// when it is to do nothing, so the table is made first, empty.
pub(super) fn early_build(steps: &[Guarded<Step>]) -> Option<(usize, &ir::Build)> {
    let (build_at, build) = steps
        .iter()
        .enumerate()
        .find_map(|(at, step)| match &step.item {
            Step::Build(build) if !step.when.is_empty() => Some((at, build)),
            _ => None,
        })?;
    let needs_table = |step: &Guarded<Step>| {
        matches!(step.item, Step::Run(_)) && step.when.contains(&ir::LATER_RUN)
    };
    Some((steps[..build_at].iter().position(needs_table)?, build))
}

/// SQL with placeholders, as the arguments of a concatenation. `text` quotes a piece and `value` gives a placeholder's expression.
pub(super) fn concatenated(
    dialect: &dyn Dialect,
    sql: &str,
    text: impl Fn(&str) -> String,
    mut value: impl FnMut(ir::Placeholder) -> String,
) -> Vec<String> {
    let piece = |piece: Piece| match piece {
        Piece::Text(piece) => text(piece),
        Piece::Value(placeholder, enclosure) => {
            let (is_data, value) = (
                matches!(placeholder, ir::Placeholder::Fetched { .. }),
                value(placeholder),
            );
            let doubled = |value: String, c: char| {
                format!(
                    "replace({value}, {0}, repeat({0}, 2))",
                    dialect.character(c)
                )
            };
            // NULL makes the whole statement NULL, which fails.
            let refused = |c: char| {
                format!(
                    "case when instr({value}, {}) = 0 then {value} end",
                    dialect.character(c)
                )
            };
            match enclosure {
                _ if !is_data => value,
                ir::Enclosure::Quotes { quote, backslashes } => doubled(
                    if backslashes {
                        doubled(value, '\\')
                    } else {
                        value
                    },
                    quote,
                ),
                ir::Enclosure::DollarQuotes => refused('$'),
                ir::Enclosure::Nothing => refused(';'),
            }
        }
    };
    ir::pieces(sql, dialect.syntax())
        .into_iter()
        .map(piece)
        .collect()
}
