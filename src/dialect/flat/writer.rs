//! Writing a script one statement at a time, from a dialect's templates.

use std::cell::OnceCell;
use std::mem;

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::rows::{Inserts, RowForm};
use crate::dialect::standard::Standard;
use crate::dialect::templates::{self, Templates};
use crate::dialect::{Dialect, Part, Script};
use crate::ir::{Comments, Plan, Query, Rows, Sql, WorkTable};
use crate::sql::{Relation, WIDEST_LINE, folded};

/// The widest line of a piece of a statement, which some brackets may yet follow.
const WIDEST_PIECE: usize = WIDEST_LINE - 5;

/// Where the semicolons go.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// At the start of each line. The client then takes the script as one input, and drops the rest
    /// of it, COMMIT included, at the first error. With one at the end of a line it would go on.
    Leading,
    Trailing,
}

/// Whoever makes one has to call [`Writer::finish`].
pub struct Writer<'a> {
    pub dialect: &'static dyn Dialect,
    pub plan: &'a Plan,
    pub standard: Standard<'a>,
    pub script: &'a mut Script,
    templates: &'static Templates,
    layout: Layout,
    /// The values that every template may use.
    names: Vec<(&'static str, String)>,
    started: bool,
    /// A blank line goes before each comment.
    is_spaced: bool,
    /// The error of the first template that could not be found or filled.
    fault: OnceCell<Diagnostic>,
}

impl<'a> Writer<'a> {
    pub fn new(
        dialect: &'static dyn Dialect,
        templates: &'static Templates,
        layout: Layout,
        plan: &'a Plan,
        script: &'a mut Script,
    ) -> Self {
        Self {
            dialect,
            plan,
            standard: Standard { dialect, plan },
            script,
            templates,
            layout,
            names: shared_values(dialect, plan),
            started: false,
            is_spaced: false,
            fault: OnceCell::new(),
        }
    }

    /// The same writer, which sets each commented step apart by a blank line.
    pub fn spaced(mut self) -> Self {
        self.is_spaced = true;
        self
    }

    /// Gives every template another value.
    pub fn share(&mut self, name: &'static str, value: String) {
        self.names.push((name, value));
    }

    /// Writes a comment on the step that follows.
    pub fn note(&mut self, text: &str) {
        self.push_comments(&format!("-- {text}\n"));
    }

    fn push_comments(&mut self, lines: &str) {
        if self.is_spaced && self.started && !lines.is_empty() {
            self.script.push("\n");
        }
        self.script.push(lines);
    }

    /// Fails if a template or one of its values was missing, since the script then lacks some SQL.
    pub fn finish(&self) -> Result<()> {
        match self.fault.get() {
            Some(fault) => Err(fault.clone()),
            None => Ok(()),
        }
    }

    /// Keeps an error for [`Writer::finish`], so that writing a statement cannot fail.
    fn noting<T: Default>(&self, result: Result<T>) -> T {
        result.unwrap_or_else(|fault| {
            self.fault.get_or_init(|| fault);
            T::default()
        })
    }

    pub fn target(&self) -> String {
        self.dialect.name_of(&self.plan.relation)
    }

    pub fn work_table(&self, table: WorkTable) -> Relation {
        self.dialect.work_table(&self.plan.relation, table)
    }

    pub fn work(&self, table: WorkTable) -> String {
        self.dialect.name_of(&self.work_table(table))
    }

    pub fn lacks(&self, feature: &str) -> Diagnostic {
        self.dialect.lacks(&self.plan.name, feature)
    }

    /// The text of a query, on an engine that cannot settle it at run time.
    pub fn fixed_query(&self, query: &Sql) -> Result<String> {
        query.fixed().ok_or_else(|| self.lacks_dynamic_queries())
    }

    /// The text of the only branch, on an engine that cannot choose between queries.
    pub fn only(&self, query: &Query) -> Result<String> {
        match &query[..] {
            [only] => self.fixed_query(&self.standard.select(&only.item)),
            _ => Err(self.lacks_dynamic_queries()),
        }
    }

    fn lacks_dynamic_queries(&self) -> Diagnostic {
        self.lacks("a query that depends on what the run finds")
    }

    fn fill(&self, template: &str, values: &[(&str, &str)]) -> Script {
        let mut values = values.to_vec();
        values.extend(self.names.iter().map(|(name, it)| (*name, it.as_str())));
        self.noting(templates::fill(template, &values))
    }

    fn template(&self, section: &str) -> &'static str {
        self.noting(self.templates.section(section))
    }

    /// Writes one statement from a template, whose first lines may be comments.
    pub fn statement(&mut self, template: &str, values: &[(&str, &str)]) {
        let comment_length = template
            .split_inclusive('\n')
            .take_while(|line| line.starts_with("--"))
            .map(str::len)
            .sum();
        let (comments, template) = template.split_at(comment_length);
        let statement = self.fill(template, values);
        let terminator = match self.layout {
            Layout::Leading => "\n",
            Layout::Trailing if may_end_in_comment(&statement) => "\n;\n",
            Layout::Trailing => ";\n",
        };

        self.push_comments(comments);
        let is_joined = self.layout == Layout::Leading && self.started;
        let separator = if is_joined { "; " } else { "" };
        let mut whole = Script::default();
        whole.push(separator);
        whole.append(statement);
        whole.push(terminator);

        if let [Part::Text(text)] = &mut whole.parts[..]
            && are_ours(values)
        {
            *text = folded(text, self.dialect.syntax(), WIDEST_LINE);
        }
        match &self.plan.query_comment {
            Some(comment) => {
                let around = self.dialect.around_template(template, comment);
                self.append_commented(whole, [separator, terminator], around);
            }
            None => self.script.append(whole),
        }
        self.started = true;
    }

    /// Writes a statement with the query comment inside its punctuation. This comes after folding,
    /// so that the comment moves no line break in a snapshot.
    fn append_commented(&mut self, mut whole: Script, punctuation: [&str; 2], around: [String; 2]) {
        let [separator, terminator] = punctuation;
        let [before, after] = around;
        if let Some(Part::Text(first)) = whole.parts.first_mut() {
            first.drain(..separator.len());
        }
        if let Some(Part::Text(last)) = whole.parts.last_mut() {
            last.truncate(last.len() - terminator.len());
        }

        self.script.push(separator);
        self.script.push_incidental(before);
        self.script.append(whole);
        self.script.push_incidental(after);
        self.script.push(terminator);
    }

    /// Writes a statement as it stands.
    pub fn sql(&mut self, statement: &str) {
        self.statement("{{sql}}", &[("sql", statement)]);
    }

    /// Writes a statement of ours, and breaks the lines that are too wide.
    pub fn own_sql(&mut self, statement: &str) {
        self.statement("{{own}}", &[("own", statement)]);
    }

    /// Writes every statement of a section of the dialect's templates.
    pub fn section(&mut self, name: &str, values: &[(&str, &str)]) {
        for template in self.noting(self.templates.statements(name)) {
            self.statement(template, values);
        }
    }

    /// Writes a section that has no values, and leaves its line open for the next statement.
    pub fn open_line(&mut self, name: &str) {
        let template = self.template(name);
        if let Some(comment) = &self.plan.query_comment {
            let [before, after] = self.dialect.around_template(template, comment);
            self.script.push_incidental(before);
            self.script.push(template);
            self.script.push_incidental(after);
        } else {
            self.script.push(template);
        }
        self.script.push("; ");
    }

    /// Writes a section that only a run has, and the script by itself lacks.
    pub fn in_run(&mut self, name: &str, values: &[(&str, &str)]) {
        let earlier = mem::take(self.script);
        self.section(name, values);

        let section = mem::replace(self.script, earlier);
        self.script.parts.push(Part::InRun(text_of(section)));
    }

    /// Has a run count these rows, which are a table and any WHERE clause, as inserted.
    pub fn count_inserted(&mut self, rows: &str) {
        self.in_run("count_rows", &[("rows", rows)]);
    }

    /// A section as text, to be part of a statement.
    pub fn text(&self, name: &str, values: &[(&str, &str)]) -> String {
        let mut text = text_of(self.fill(self.template(name), values));
        if are_ours(values) {
            text = folded(&text, self.dialect.syntax(), WIDEST_PIECE);
        }
        text
    }

    /// `head` and `tail` go around the rows of each INSERT.
    pub fn rows(&mut self, rows: &Rows, head: &str, tail: &str) {
        self.rows_as(RowForm::Values, rows, head, tail);
    }

    pub fn rows_as(&mut self, form: RowForm, rows: &Rows, head: &str, tail: &str) {
        let (opening, terminator) = match self.layout {
            Layout::Leading => ("; ", ""),
            Layout::Trailing => ("", ";"),
        };
        self.script.parts.push(Part::Rows(Box::new(Inserts {
            rows: rows.clone(),
            form,
            dialect: self.dialect,
            head: format!("{opening}{head}\n"),
            tail: format!("{tail}{terminator}\n"),
        })));
    }

    /// For engines with COMMENT ON.
    pub fn comment(&mut self, comments: &Comments) {
        let dialect = self.dialect;
        let target = self.target();

        if let Some(text) = &comments.relation {
            let kind = comments.kind.name();
            self.sql(&format!(
                "comment on {kind} {target} is {}",
                dialect.literal(text)
            ));
        }
        for (name, text) in &comments.columns {
            let column = format!("{target}.{}", dialect.column(name));
            self.sql(&format!(
                "comment on column {column} is {}",
                dialect.literal(text)
            ));
        }
    }

    /// Ends a script of the leading layout.
    pub fn commit(&mut self) {
        if self.plan.is_dry_run {
            self.script.push(";\n");
        } else {
            self.script.push("; commit;\n");
        }
    }
}

/// What a filled template says, as one text.
fn text_of(filled: Script) -> String {
    let mut text = String::new();
    for part in filled.parts {
        if let Part::Text(piece) | Part::Query(piece) = part {
            text.push_str(&piece);
        }
    }
    text
}

/// Whether none of a template's values is a query or a statement that the user may have written.
fn are_ours(values: &[(&str, &str)]) -> bool {
    !values
        .iter()
        .any(|(name, _)| matches!(*name, "query" | "sql" | "model"))
}

fn shared_values(dialect: &dyn Dialect, plan: &Plan) -> Vec<(&'static str, String)> {
    let relation = &plan.relation;
    let batch = dialect.work_table(relation, WorkTable::Batch);

    // The name as it stands inside the quotes of a longer message.
    let named = relation.to_string().replace('\'', "''");

    vec![
        ("target", dialect.name_of(relation)),
        ("schema", dialect.name_of(&relation.sibling(String::new()))),
        ("identifier", dialect.syntax().quoted(&relation.identifier)),
        ("schema_text", dialect.literal(&relation.schema)),
        ("identifier_text", dialect.literal(&relation.identifier)),
        ("named", named),
        ("shown", dialect.literal(&relation.to_string())),
        ("batch", dialect.name_of(&batch)),
    ]
}

/// Whether a semicolon on the statement's last line might fall inside a comment of the user's.
fn may_end_in_comment(statement: &Script) -> bool {
    let is_empty = |part: &Part| matches!(part, Part::Text(text) if text.is_empty());
    let Some(Part::Query(sql)) = statement.parts.iter().rfind(|part| !is_empty(part)) else {
        return false;
    };
    sql.lines().next_back().is_some_and(|it| it.contains("--"))
}
