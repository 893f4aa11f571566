//! A relation as templates see it.
//!
//! See <https://docs.getdbt.com/reference/dbt-classes#relation>.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use minijinja::value::{DynObject, Enumerator, Object};
use minijinja::{State, Value};

use super::members::{bound_method, is_among, lacking, lacks};
use super::{Context, relation_class};
use crate::diagnostic::Diagnostic;
use crate::dialect::Facts;
use crate::jinja::{Args, Fields, Outcome, fail, none, record};
use crate::sql::scan::{self, Kind};
use crate::sql::{Quoting, Relation, Syntax};

/// The parts of a relation's path, and their positions.
const PARTS: [&str; 3] = ["database", "schema", "identifier"];
const DATABASE: usize = 0;
const SCHEMA: usize = 1;
const IDENTIFIER: usize = 2;

const METHODS: &str = "\
    get include incorporate information_schema information_schema_only items keys matches quote quoted render \
    replace_path values without_identifier";
/// The longest name, for the one adapter whose relations tell it.
const MAX_NAME_LENGTH: usize = 63;

/// A new value for some of the [`PARTS`].
type ByPart = [Option<Value>; 3];

/// Asks for each part's value, by its position and its name.
fn by_part(look_up: impl Fn(usize, &str) -> Option<Value>) -> ByPart {
    std::array::from_fn(|position| look_up(position, PARTS[position]))
}

/// What a method changes in its copy of a relation.
#[derive(Default)]
struct Change {
    names: ByPart,
    quoted: ByPart,
    included: ByPart,
}

#[derive(Debug, Clone)]
pub struct RelationValue {
    relation: Relation,
    facts: &'static Facts,
    /// Which of [`PARTS`] it prints.
    included: [bool; 3],
    /// `table`, `view`, `cte` and so on.
    kind: Option<Arc<str>>,
    /// What stands for the table: an ephemeral model's CTE, or a unit test's rows.
    substitute: Option<String>,
    /// The CTE that holds the rows that the query may see. It prints as this, and only `render()`
    /// gives all rows.
    window: Option<String>,
}

impl RelationValue {
    pub fn new(relation: Relation, facts: &'static Facts) -> Self {
        Self {
            relation,
            facts,
            included: [facts.names_databases, true, true],
            kind: None,
            substitute: None,
            window: None,
        }
    }

    pub(super) fn in_context(context: &Context, relation: Relation) -> Outcome<Self> {
        Ok(Self::new(relation, context.facts()?))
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
        Some(name.trim_matches(self.facts.syntax.quote))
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
        let parsed = parse_name(value.as_str().unwrap_or_default(), context.syntax()?);
        parsed.ok_or_else(|| fail(format!("expected a relation, found {value:?}")))
    }

    /// As [`Self::from_argument`], for passing on to a macro.
    pub(super) fn value_of_argument(context: &Context, value: Value) -> Outcome {
        if value.downcast_object_ref::<Self>().is_some() {
            return Ok(value);
        }
        Ok(Self::in_context(context, Self::from_argument(context, &value)?)?.into())
    }

    /// Whether dbt's adapter for this engine gives its relations such a member.
    fn adapter_has(&self, name: &str) -> bool {
        is_among(self.facts.adapter.relation_members, name)
    }

    fn changed(&self, change: Change) -> Outcome<Self> {
        let mut changed = self.clone();
        let quoting = &mut changed.relation.quoting;
        let quoted = [
            &mut quoting.database,
            &mut quoting.schema,
            &mut quoting.identifier,
        ];
        set_flags(quoted, change.quoted);
        set_flags(changed.included.each_mut(), change.included);

        let mut path = self.path().map(String::from);
        for (name, new) in path.iter_mut().zip(change.names) {
            match new {
                Some(new) if new.is_none() => name.clear(),
                Some(new) => *name = new.to_string(),
                None => {}
            }
        }

        // Another spelling of the same table is still read through what stands for it.
        let names_table = changed.included[IDENTIFIER] && !path[IDENTIFIER].is_empty();
        let is_redirected = self.substitute.is_some() || self.window.is_some();
        if names_table && is_redirected && self.is_same_table(&path) {
            return Ok(changed);
        }
        if names_table && self.window.is_some() {
            let error = Diagnostic::error(format!(
                "{} is cut to a microbatch's window, or by --empty or --sample, which another path would lose",
                self.relation
            ));
            let help = "declare the other table as a source with an `event_time`, and read that";
            return Err(error.help(help).into());
        }

        let [database, schema, identifier] = path;
        changed.relation.database = database;
        changed.relation.schema = schema;
        changed.relation.identifier = identifier;
        changed.substitute = None;
        changed.window = None;
        Ok(changed)
    }

    /// A substitute is in no schema, so for one only the identifier counts.
    fn is_same_table(&self, path: &[String; 3]) -> bool {
        let own = self.path();
        if path[IDENTIFIER] != own[IDENTIFIER] {
            return false;
        }
        let is_same_database = path[DATABASE].is_empty() || path[DATABASE] == own[DATABASE];
        self.substitute.is_some() || (is_same_database && path[SCHEMA] == own[SCHEMA])
    }

    /// Takes the arguments that `create` and `incorporate` share.
    fn incorporated(&self, names: ByPart, args: Args) -> Outcome<Self> {
        let mut changed = self.changed(Change {
            names,
            quoted: by_part(|_, part| args.named("quote_policy")?.field(part)),
            included: by_part(|_, part| args.named("include_policy")?.field(part)),
        })?;
        if let Some(kind) = args.given(3, "type")
            && changed.cte().is_none()
        {
            changed.kind = Some(kind.to_string().into());
        }
        Ok(changed)
    }

    /// Whether each part that is given has that value.
    fn matches(&self, args: Args) -> bool {
        let wanted = by_part(|position, part| args.given(position, part));
        let mut parts = wanted.into_iter().zip(self.path());
        parts.all(|(wanted, name)| wanted.is_none_or(|wanted| wanted == name_or_none(name)))
    }

    /// A view of the information schema in the same database.
    fn information_schema(&self, view: String) -> Self {
        let relation = Relation {
            database: self.relation.database.clone(),
            schema: "information_schema".into(),
            identifier: view,
            quoting: Quoting {
                schema: false,
                identifier: false,
                ..self.relation.quoting
            },
        };
        Self {
            included: [self.included[DATABASE], true, true],
            ..Self::new(relation, self.facts)
        }
    }

    /// Its name in SQL, with only the included parts.
    pub fn name(&self) -> String {
        if self.included == [true; 3] {
            return self.relation.render(&self.facts.syntax);
        }

        let mut shown = self.relation.clone();
        let names = [
            &mut shown.database,
            &mut shown.schema,
            &mut shown.identifier,
        ];
        for (name, is_included) in names.into_iter().zip(self.included) {
            if !is_included {
                name.clear();
            }
        }
        shown.render(&self.facts.syntax)
    }
}

fn set_flags(flags: [&mut bool; 3], values: ByPart) {
    for (flag, value) in flags.into_iter().zip(values) {
        if let Some(value) = value {
            *flag = value.is_true();
        }
    }
}

/// Reads a name of one to three parts, such as `shop."Orders"`.
fn parse_name(sql: &str, syntax: &'static Syntax) -> Option<Relation> {
    let mut names = vec![];
    for token in &scan::scan(sql, syntax).ok()? {
        if token.kind != Kind::Dot {
            names.push(token.name(syntax)?);
        }
    }
    if names.len() > PARTS.len() {
        return None;
    }

    Some(Relation {
        identifier: names.pop()?,
        schema: names.pop().unwrap_or_default(),
        database: names.pop().unwrap_or_default(),
        quoting: Quoting::default(),
    })
}

fn name_or_none(name: &str) -> Value {
    if name.is_empty() { none() } else { name.into() }
}

fn dict_of_parts([database, schema, identifier]: [Value; 3]) -> Value {
    record([
        ("database", database),
        ("schema", schema),
        ("identifier", identifier),
    ])
}

impl From<RelationValue> for Value {
    fn from(relation: RelationValue) -> Self {
        Value::from_object(relation)
    }
}

/// `api.Relation.create`.
pub(super) fn create(state: &mut State, args: Args) -> Outcome {
    let context = Context::of(state)?;
    let blank = Relation {
        quoting: context.engine.globals().quoting,
        ..Relation::default()
    };
    let names = by_part(|position, part| args.get(position, part));
    let created = RelationValue::in_context(&context, blank)?.incorporated(names, args)?;
    Ok(created.into())
}

impl Object for RelationValue {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let path = self.path();
        let quoting = self.relation.quoting;
        Some(match key.as_str()? {
            "database" => name_or_none(path[DATABASE]),
            "schema" => name_or_none(path[SCHEMA]),
            "identifier" | "name" | "table" => name_or_none(path[IDENTIFIER]),
            "path" => dict_of_parts(path.map(name_or_none)),
            "quote_policy" => {
                let quoted = [quoting.database, quoting.schema, quoting.identifier];
                dict_of_parts(quoted.map(Value::from))
            }
            "include_policy" => dict_of_parts(self.included.map(Value::from)),

            "type" => self.kind.as_deref().into(),
            "metadata" => record([("type", "Relation".into())]),
            flag @ ("is_table" | "is_view" | "is_cte" | "is_materialized_view" | "is_function") => {
                (self.kind.as_deref() == flag.strip_prefix("is_")).into()
            }
            "is_pointer" => (self.kind.as_deref() == Some("pointer_table")).into(),

            "quote_character" => self.facts.syntax.quote.into(),
            "dbt_created" => false.into(),
            "require_alias" => true.into(),
            "event_time_filter" if self.window.is_some() => lacking("Relation.event_time_filter"),
            "catalog" | "limit" | "event_time_filter" => none(),

            name @ "relation_max_name_length" if self.adapter_has(name) => {
                bound_method(Value::from_dyn_object(self.clone()), name)
            }
            name if is_among(METHODS, name) => {
                bound_method(Value::from_dyn_object(self.clone()), name)
            }
            name if self.adapter_has(name) => lacking(&format!("Relation.{name}")),
            name => return relation_class::member(name),
        })
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Str(&["path", "type", "quote_policy", "include_policy"])
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, given: &[Value]) -> Outcome {
        let args = Args::new(given);
        if matches!(method, "include" | "quote" | "replace_path" | "matches") {
            args.only(method, &PARTS)?;
        }

        let mut change = Change::default();
        match method {
            "render" => return Ok(self.whole().into()),
            "quoted" => {
                let name = args.text(0, "identifier")?;
                return Ok(self.facts.syntax.quoted(&name).into());
            }
            "matches" => return Ok(self.matches(args).into()),
            "information_schema" | "information_schema_only" => {
                let view = args.optional_text(0, "view_name")?.unwrap_or_default();
                return Ok(self.information_schema(view).into());
            }
            "incorporate" => {
                // Here a part that is `None` counts, since it removes that name.
                let path = args.named("path").unwrap_or_default();
                let names = by_part(|_, part| path.as_object()?.get_value_by_str(part));
                return Ok(self.incorporated(names, args)?.into());
            }

            "include" => change.included = by_part(|position, part| args.given(position, part)),
            "quote" => change.quoted = by_part(|position, part| args.given(position, part)),
            "replace_path" => change.names = by_part(|position, part| args.get(position, part)),
            "without_identifier" => change.names[IDENTIFIER] = Some(none()),

            "relation_max_name_length" if self.adapter_has(method) => {
                return Ok(MAX_NAME_LENGTH.into());
            }
            _ if self.adapter_has(method) => return Err(lacks(&format!("Relation.{method}"))),
            _ => return relation_class::call(state, method, given),
        }
        Ok(self.changed(change)?.into())
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        Some(self.name().cmp(&other.downcast_ref::<Self>()?.name()))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.window {
            Some(window) => f.write_str(window),
            None => f.write_str(&self.whole()),
        }
    }
}
