//! A column as templates see it.
//!
//! A type that is not known is an error only for a template that reads it.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use minijinja::value::{DynObject, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::members::{bound_method, is_among, lacking, lacks};
use super::methods::ITSELF;
use super::{Context, inspect_arguments};
use crate::dialect::Facts;
use crate::ir::TypeMember;
use crate::jinja::{Args, Host, Outcome, fail, none};
use crate::sql::{Column, Relation, types};

const METHODS: &str =
    "can_expand_to is_float is_integer is_number is_numeric is_string literal string_size";
const CLASS_METHODS: &[&str] = &[
    "create",
    "from_description",
    "numeric_type",
    "string_type",
    "translate_type",
];

/// The arguments of `api.Column(...)` after the name and the type, in order.
const SIZES: [&str; 3] = ["char_size", "numeric_precision", "numeric_scale"];

const STRINGS: &[&str] = &["text", "character varying", "character", "string"];
const INTEGERS: &[&str] = &[
    "tinyint",
    "smallint",
    "integer",
    "bigint",
    "hugeint",
    "utinyint",
    "usmallint",
    "uinteger",
    "ubigint",
];
const FLOATS: &[&str] = &["real", "double precision"];
const DECIMALS: &[&str] = &["numeric"];

struct ColumnValue {
    column: Column,
    facts: &'static Facts,
    origin: Option<ColumnOrigin>,
    /// The sizes that a template made it with. It gives them back, whether its type takes them or not.
    given_sizes: Vec<(&'static str, Value)>,
}

/// Where a column was looked up. Its type is asked of the host, so that the script checks it.
pub(super) struct ColumnOrigin {
    pub host: Arc<dyn Host>,
    pub relation: Relation,
}

pub(super) fn column_value(
    column: Column,
    facts: &'static Facts,
    origin: Option<ColumnOrigin>,
) -> Value {
    Value::from_object(ColumnValue {
        column,
        facts,
        origin,
        given_sizes: vec![],
    })
}

pub fn is_column(value: &Value) -> bool {
    value.downcast_object_ref::<ColumnValue>().is_some()
}

impl fmt::Debug for ColumnValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "<Column {}>", self.column.name)
    }
}

/// A type such as `numeric(10, 2)`, whole and in its parts.
struct Type {
    written: String,
    name: String,
    sizes: Vec<i64>,
    /// The column is a relation's, and not one that a template has made.
    is_stored: bool,
    facts: &'static Facts,
}

fn is_of_family(name: &str, family: &[&str]) -> bool {
    family.contains(&types::standard_name(&name.to_lowercase()))
}

impl Type {
    fn is(&self, family: &[&str]) -> bool {
        is_of_family(&self.name, family)
    }

    fn is_struct(&self) -> bool {
        self.name.to_lowercase().starts_with("struct")
    }

    fn string_size(&self) -> Outcome<i64> {
        if !self.is(STRINGS) {
            return Err(fail("this column is not a string"));
        }
        Ok(self
            .sizes
            .first()
            .copied()
            .unwrap_or(self.facts.adapter.unsized_string))
    }

    /// One of its sizes, if it is a type of this family.
    fn size(&self, family: &[&str], position: usize) -> Value {
        match self.sizes.get(position) {
            Some(&size) if self.is(family) => size.into(),
            _ => none(),
        }
    }

    /// dbt's `dtype`, which keeps its sizes only where the adapter reads them as part of the name.
    fn dtype(self) -> String {
        let first_word = self.name.split(' ').next().unwrap_or_default();
        if self.is_stored && !is_among(self.facts.adapter.unsized_dtypes, first_word) {
            return self.written;
        }
        self.name
    }

    /// Its precision and its scale.
    fn digits(&self) -> [Value; 2] {
        for &(name, precision, scale) in self.facts.adapter.precisions {
            if self.is_stored && self.name == name {
                return [precision.into(), scale.map_or_else(none, Value::from)];
            }
        }
        [self.size(DECIMALS, 0), self.size(DECIMALS, 1)]
    }

    /// dbt reports some kinds of text as text of a varying length, with a size.
    fn as_dbt_writes_it(&self) -> String {
        match self.string_size() {
            Ok(size) if self.is(&[self.facts.adapter.widened_string]) => {
                format!("character varying({size})")
            }
            _ => self.written.clone(),
        }
    }

    fn can_expand_to(&self, other: &Value) -> Outcome<bool> {
        let Some(other) = other.downcast_object_ref::<ColumnValue>() else {
            return Err(fail("expected a column"));
        };
        let other = other.data_type()?;
        Ok(self.is(STRINGS) && other.is(STRINGS) && other.string_size()? > self.string_size()?)
    }
}

impl ColumnValue {
    fn has_method(&self, name: &str) -> bool {
        is_among(METHODS, name) || is_among(self.facts.adapter.column_members, name)
    }

    /// The type as a text, or a placeholder for it if the script is to fetch it.
    fn spelt(&self, member: TypeMember) -> Value {
        if let Some(ColumnOrigin { host, relation }) = &self.origin
            && let Some(marker) = host.fetched_type(relation, &self.column.name, member)
        {
            return marker.into();
        }
        match (self.data_type(), member) {
            (Ok(known), TypeMember::Dtype) => known.dtype().into(),
            (Ok(known), TypeMember::DataType) => known.as_dbt_writes_it().into(),
            (Err(error), _) => error.into(),
        }
    }

    fn data_type(&self) -> Outcome<Type> {
        let written = match (&self.column.data_type, &self.origin) {
            (_, Some(ColumnOrigin { host, relation })) => {
                host.column_type(relation, &self.column.name)?
            }
            (Some(known), None) => known.to_string(),
            (None, None) => {
                return Err(fail(format!(
                    "the type of `{}` is not known",
                    self.column.name
                )));
            }
        };

        let (name, sizes) = types::parts(&written);
        Ok(Type {
            name,
            sizes: sizes
                .split(',')
                .filter_map(|size| size.trim().parse().ok())
                .collect(),
            written,
            is_stored: self.origin.is_some(),
            facts: self.facts,
        })
    }
}

impl Object for ColumnValue {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let key_name = key.as_str()?;
        if let Some((_, size)) = self.given_sizes.iter().find(|(name, _)| *name == key_name) {
            return Some(size.clone());
        }

        let read: fn(Type) -> Value = match key_name {
            "name" | "column" => return Some(self.column.name.clone().into()),
            "quoted" => return Some(self.facts.syntax.quoted(&self.column.name).into()),
            "dtype" => return Some(self.spelt(TypeMember::Dtype)),
            "data_type" | "expanded_data_type" => return Some(self.spelt(TypeMember::DataType)),
            "char_size" => |data_type| data_type.size(STRINGS, 0),
            "numeric_precision" => |data_type| data_type.digits()[0].clone(),
            "numeric_scale" => |data_type| data_type.digits()[1].clone(),
            name @ "fields" if self.has_method(name) => |data_type| {
                if data_type.is_struct() {
                    lacking("Column.fields")
                } else {
                    Vec::<Value>::new().into()
                }
            },
            name if self.has_method(name) => {
                return Some(bound_method(Value::from_dyn_object(self.clone()), name));
            }
            _ => return Arc::new(Class).get_value(key),
        };

        // An attribute cannot fail, but an error as its value fails the template that reads it.
        Some(self.data_type().map_or_else(Value::from, read))
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        let args = Args::new(args);
        if CLASS_METHODS.contains(&method) {
            return class_method(&*Context::of(state)?, state, method, args);
        }
        if !self.has_method(method) {
            return Err(ErrorKind::UnknownMethod.into());
        }

        let data_type = self.data_type()?;
        Ok(match method {
            "is_string" => data_type.is(STRINGS).into(),
            "is_integer" => data_type.is(INTEGERS).into(),
            "is_float" => data_type.is(FLOATS).into(),
            "is_numeric" => data_type.is(DECIMALS).into(),
            "is_number" => data_type.is(&[INTEGERS, FLOATS, DECIMALS].concat()).into(),
            "is_struct" => data_type.is_struct().into(),
            "string_size" => data_type.string_size()?.into(),
            "literal" => {
                format!("cast({} as {})", args.text(0, "value")?, data_type.written).into()
            }
            "can_expand_to" => data_type
                .can_expand_to(&args.need(0, "other_column")?)?
                .into(),
            "flatten" if !data_type.is_struct() => {
                vec![Value::from_dyn_object(self.clone())].into()
            }
            _ => return Err(lacks(&format!("Column.{method}"))),
        })
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        let other = &other.downcast_ref::<Self>()?.column;
        Some((&self.column.name, &self.column.data_type).cmp(&(&other.name, &other.data_type)))
    }
}

/// `api.Column`.
pub(super) fn class() -> Value {
    Value::from_object(Class)
}

#[derive(Debug)]
struct Class;

impl Object for Class {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "TYPE_LABELS" => Some(lacking("Column.TYPE_LABELS")),
            name if CLASS_METHODS.contains(&name) => Some(bound_method(class(), name)),
            _ => None,
        }
    }

    fn call(self: &Arc<Self>, state: &mut State, args: &[Value]) -> Outcome {
        self.call_method(state, ITSELF, args)
    }

    fn call_method(self: &Arc<Self>, state: &mut State, method: &str, args: &[Value]) -> Outcome {
        class_method(&*Context::of(state)?, state, method, Args::new(args))
    }
}

fn class_method(context: &Context, state: &mut State, method: &str, args: Args) -> Outcome {
    // A new column answers questions about its type, so that cannot be one that the script fetches.
    if matches!(method, ITSELF | "create" | "from_description") {
        inspect_arguments(state, "Column", args);
    }

    match method {
        ITSELF => constructed_column(context, args),
        "create" => {
            let name = args.text(0, "name")?;
            let data_type = translate_type(context, state, args.text(1, "label_or_dtype")?)?;
            new_column(context, &name, &data_type)
        }
        "from_description" => new_column(
            context,
            &args.text(0, "name")?,
            &args.text(1, "raw_data_type")?,
        ),

        "translate_type" => translate_type(context, state, args.text(0, "dtype")?).map(Value::from),
        "string_type" => {
            let name = context.facts()?.adapter.string_type;
            Ok(with_sizes(name, &[args.given(0, "size")]).into())
        }
        "numeric_type" => {
            let sizes = [args.given(1, "precision"), args.given(2, "scale")];
            if sizes.contains(&None) {
                return args.need(0, "dtype");
            }
            Ok(with_sizes(&args.text(0, "dtype")?, &sizes).into())
        }
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}

/// `api.Column(...)`.
fn constructed_column(context: &Context, args: Args) -> Outcome {
    let mut given_sizes = vec![];
    for (position, name) in (2..).zip(SIZES) {
        if let Some(size) = args.given(position, name) {
            given_sizes.push((name, size));
        }
    }

    let name = args.text(0, "column")?;
    Ok(Value::from_object(ColumnValue {
        column: Column::new(&name, Some(&constructed_type(args)?)),
        facts: context.facts()?,
        origin: None,
        given_sizes,
    }))
}

/// The type of `api.Column(...)`. A catalog gives sizes for integers and floats too, which their
/// names in SQL do not take.
fn constructed_type(args: Args) -> Outcome<String> {
    let dtype = args.text(1, "dtype")?;
    let digits = [
        args.given(3, "numeric_precision"),
        args.given(4, "numeric_scale"),
    ];

    if is_of_family(&dtype, STRINGS) && !dtype.eq_ignore_ascii_case("text") {
        Ok(with_sizes(&dtype, &[args.given(2, "char_size")]))
    } else if is_of_family(&dtype, DECIMALS) && digits.iter().all(Option::is_some) {
        Ok(with_sizes(&dtype, &digits))
    } else {
        Ok(dtype)
    }
}

fn new_column(context: &Context, name: &str, data_type: &str) -> Outcome {
    let column = Column::new(name, Some(data_type));
    Ok(column_value(column, context.facts()?, None))
}

/// Turns dbt's label `string` into the engine's type for text.
fn translate_type(context: &Context, state: &mut State, name: String) -> Outcome<String> {
    if name.eq_ignore_ascii_case("string")
        && let Some(type_string) = context.built_in("type_string")
    {
        return Ok(type_string.call(state, &[])?.to_string());
    }
    Ok(name)
}

/// The name of a type, followed by those of the sizes that are given.
fn with_sizes(name: &str, sizes: &[Option<Value>]) -> String {
    let given: Vec<String> = sizes.iter().flatten().map(Value::to_string).collect();
    if given.is_empty() {
        return name.to_owned();
    }
    format!("{name}({})", given.join(","))
}
