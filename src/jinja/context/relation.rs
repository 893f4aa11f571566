//! A relation as templates see it.

use std::sync::Arc;

use minijinja::value::{DynObject, Enumerator, Object};
use minijinja::{ErrorKind, State, Value};

use super::{Context, inspecting};
use crate::diagnostic::Diagnostic;
use crate::jinja::{Args, Fields, Outcome, fail, none, record};
use crate::sql::scan::{self, Kind};
use crate::sql::{Quoting, Relation, Syntax};

const PARTS: [&str; 3] = ["database", "schema", "identifier"];

/// Gives a value for one of [`PARTS`], from its position and its name.
type ByPart<'a> = &'a dyn Fn(usize, &str) -> Option<Value>;

#[derive(Debug, Clone)]
pub struct RelationValue {
    relation: Relation,
    syntax: &'static Syntax,
    /// Which of [`PARTS`] it prints.
    included: [bool; 3],
    /// `table`, `view`, `cte` and so on.
    kind: Option<Arc<str>>,
    /// What stands for the table: an ephemeral model's CTE, or a unit test's rows.
    substitute: Option<String>,
    /// The CTE that holds its rows of the current batch. It prints as this, and only `render()` gives all rows.
    window: Option<String>,
}

impl RelationValue {
    pub fn new(relation: Relation, syntax: &'static Syntax, names_database: bool) -> Self {
        Self {
            relation,
            syntax,
            included: [names_database, true, true],
            kind: None,
            substitute: None,
            window: None,
        }
    }

    pub(super) fn in_context(context: &Context, relation: Relation) -> Outcome<Self> {
        Ok(Self::new(
            relation,
            context.syntax()?,
            context.engine.globals().names_databases,
        ))
    }

    pub fn of_kind(self, kind: &str) -> Self {
        Self {
            kind: Some(kind.into()),
            ..self
        }
    }

    pub fn printed_as(self, sql: String) -> Self {
        Self {
            substitute: Some(sql),
            ..self
        }
    }

    pub fn cut_to(self, window: String) -> Self {
        Self {
            window: Some(window),
            ..self
        }
    }

    /// The relation that it is for, whatever it prints as.
    pub fn relation(&self) -> &Relation {
        &self.relation
    }

    /// The name of an ephemeral model's CTE, without quotes.
    fn cte(&self) -> Option<&str> {
        let name = self
            .substitute
            .as_deref()
            .filter(|_| self.kind.as_deref() == Some("cte"))?;
        Some(name.trim_matches(self.syntax.quote))
    }

    /// The path that templates see. A CTE is in no schema.
    fn path(&self) -> [&str; 3] {
        match self.cte() {
            Some(name) => ["", "", name],
            None => [
                &self.relation.database,
                &self.relation.schema,
                &self.relation.identifier,
            ],
        }
    }

    /// The SQL that reads all its rows.
    fn whole(&self) -> String {
        self.substitute.clone().unwrap_or_else(|| self.name())
    }

    /// A relation, or its name as SQL spells it.
    pub(super) fn from_argument(context: &Context, value: &Value) -> Outcome<Relation> {
        if let Some(given) = value.downcast_object_ref::<Self>() {
            return Ok(given.relation.clone());
        }
        let (syntax, expected) = (context.syntax()?, || {
            fail(format!("expected a relation, found {value:?}"))
        });
        let tokens =
            scan::scan(value.as_str().ok_or_else(expected)?, syntax).map_err(|_| expected())?;
        let names: Option<Vec<String>> = tokens
            .iter()
            .filter(|token| token.kind != Kind::Dot)
            .map(|token| token.name(syntax))
            .collect();
        let mut names = names
            .filter(|names| (1..=3).contains(&names.len()))
            .ok_or_else(expected)?;
        let mut next = || names.pop().unwrap_or_default();
        Ok(Relation {
            identifier: next(),
            schema: next(),
            database: next(),
            quoting: Quoting::default(),
        })
    }

    fn parts(&mut self) -> [(&mut String, &mut bool, &mut bool); 3] {
        let (
            Relation {
                database,
                schema,
                identifier,
                quoting,
            },
            [a, b, c],
        ) = (&mut self.relation, &mut self.included);
        [
            (database, &mut quoting.database, a),
            (schema, &mut quoting.schema, b),
            (identifier, &mut quoting.identifier, c),
        ]
    }

    /// With the names, the quoting and the inclusion of the parts that the three look-ups give.
    fn changed(&self, [names, quoting, inclusion]: [ByPart; 3]) -> Outcome<Self> {
        let mut changed = self.clone();
        let mut path = self.path().map(String::from);
        for (at, (_, quoted, included)) in changed.parts().into_iter().enumerate() {
            if let Some(new) = names(at, PARTS[at]) {
                path[at] = if new.is_none() {
                    String::new()
                } else {
                    new.to_string()
                };
            }
            if let Some(new) = quoting(at, PARTS[at]) {
                *quoted = new.is_true();
            }
            if let Some(new) = inclusion(at, PARTS[at]) {
                *included = new.is_true();
            }
        }

        // Another spelling of the same table is still read through what stands for it.
        let names_table = changed.included[2] && !path[2].is_empty();
        let is_same_table = match self.substitute {
            Some(_) => path[2] == self.path()[2],
            None => {
                path[1..] == self.path()[1..]
                    && (path[0].is_empty() || path[0] == self.relation.database)
            }
        };
        if names_table && is_same_table && (self.substitute.is_some() || self.window.is_some()) {
            return Ok(changed);
        }
        if names_table && self.window.is_some() {
            let error = Diagnostic::error(format!(
                "{} is cut to the window of the microbatch, which delsert cannot carry over to another path",
                self.relation
            ));
            let help = "declare the other table as a source with an `event_time`, and read that";
            return Err(error.help(help).into());
        }

        changed.substitute = None;
        changed.window = None;
        [
            changed.relation.database,
            changed.relation.schema,
            changed.relation.identifier,
        ] = path;
        Ok(changed)
    }

    /// Takes the arguments that `create` and `incorporate` share.
    fn incorporated(&self, name: ByPart, args: Args) -> Outcome<Self> {
        let policy = |policy: &'static str| move |_, part: &str| args.named(policy)?.field(part);
        let mut changed =
            self.changed([name, &policy("quote_policy"), &policy("include_policy")])?;
        if let Some(kind) = args.given(3, "type").filter(|_| changed.cte().is_none()) {
            changed.kind = Some(kind.to_string().into());
        }
        Ok(changed)
    }

    pub fn name(&self) -> String {
        match self.included {
            [true, true, true] => self.relation.render(self.syntax),
            _ => {
                let mut shown = self.clone();
                shown
                    .parts()
                    .into_iter()
                    .filter(|(_, _, included)| !**included)
                    .for_each(|(name, _, _)| name.clear());
                shown.relation.render(self.syntax)
            }
        }
    }
}

impl From<RelationValue> for Value {
    fn from(relation: RelationValue) -> Self {
        Value::from_object(relation)
    }
}

/// `api.Relation`.
pub(super) fn class() -> Value {
    let create = inspecting(|state, args| {
        let context = Context::of(state)?;
        let blank = RelationValue::in_context(
            &context,
            Relation {
                quoting: context.engine.globals().quoting,
                ..Relation::default()
            },
        )?;
        Ok(blank
            .incorporated(&|at, part| args.get(at, part), args)?
            .into())
    });
    record([
        ("create", create),
        ("Table", "table".into()),
        ("View", "view".into()),
        ("CTE", "cte".into()),
        ("MaterializedView", "materialized_view".into()),
    ])
}

impl Object for RelationValue {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let [database, schema, identifier] = self.path();
        let quoting = self.relation.quoting;
        let part = |name: &str| if name.is_empty() { none() } else { name.into() };
        let by_part = |[a, b, c]: [Value; 3]| record([(PARTS[0], a), (PARTS[1], b), (PARTS[2], c)]);
        Some(match key.as_str()? {
            "database" => part(database),
            "schema" => part(schema),
            "identifier" | "name" | "table" => part(identifier),
            "type" => self.kind.as_deref().into(),
            "path" => by_part([database, schema, identifier].map(part)),
            "quote_policy" => {
                by_part([quoting.database, quoting.schema, quoting.identifier].map(Value::from))
            }
            "include_policy" => by_part(self.included.map(Value::from)),
            "metadata" => record([("type", "Relation".into())]),
            flag @ ("is_table" | "is_view" | "is_cte" | "is_materialized_view") => {
                (self.kind.as_deref() == Some(&flag[3..])).into()
            }
            _ => return None,
        })
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Str(&["path", "type", "quote_policy", "include_policy"])
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, args: &[Value]) -> Outcome {
        let args = Args::new(args);
        let (given, unchanged) = (|at, part: &str| args.given(at, part), |_, _: &str| None);
        Ok(match method {
            "render" => self.whole().into(),
            "include" => self.changed([&unchanged, &unchanged, &given])?.into(),
            "quote" => self.changed([&unchanged, &given, &unchanged])?.into(),
            "replace_path" => self
                .changed([&|at, part| args.get(at, part), &unchanged, &unchanged])?
                .into(),
            "without_identifier" => self
                .changed([&|at, _| (at == 2).then(none), &unchanged, &unchanged])?
                .into(),
            "incorporate" => self
                .incorporated(
                    &|_, part| args.named("path")?.as_object()?.get_value_by_str(part),
                    args,
                )?
                .into(),
            "quoted" => self.syntax.quoted(&args.text(0, "identifier")?).into(),
            "matches" => PARTS
                .iter()
                .enumerate()
                .all(|(at, part)| {
                    given(at, part).is_none_or(|name| self.get_value(&(*part).into()) == Some(name))
                })
                .into(),
            "information_schema" | "information_schema_only" => {
                let (schema, identifier) = (
                    "information_schema".into(),
                    args.optional_text(0, "view_name")?.unwrap_or_default(),
                );
                let quoting = Quoting {
                    schema: false,
                    identifier: false,
                    ..self.relation.quoting
                };
                Self::new(
                    Relation {
                        schema,
                        identifier,
                        quoting,
                        database: self.relation.database.clone(),
                    },
                    self.syntax,
                    self.included[0],
                )
                .into()
            }
            _ => return Err(ErrorKind::UnknownMethod.into()),
        })
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<std::cmp::Ordering> {
        Some(self.name().cmp(&other.downcast_ref::<Self>()?.name()))
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.window {
            Some(window) => f.write_str(window),
            None => f.write_str(&self.whole()),
        }
    }
}
