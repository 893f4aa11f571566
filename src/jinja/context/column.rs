//! A column as templates see it. A type that is not known is an error only for a template that reads it.

use std::sync::Arc;

use minijinja::value::{DynObject, Object, ObjectRepr};
use minijinja::{ErrorKind, State, Value};

use super::{Context, Methods};
use crate::jinja::{Args, Host, Outcome, fail, none};
use crate::sql::{Column, Relation, Syntax, types};

/// The size that dbt gives to text of no stated length.
const UNSIZED_TEXT: i64 = 256;

struct ColumnValue {
    column: Column,
    syntax: &'static Syntax,
    /// Whom to ask for the type, which the script then has to check.
    origin: Option<(Arc<dyn Host>, Relation)>,
}

pub fn column_value(
    column: Column,
    syntax: &'static Syntax,
    origin: Option<(Arc<dyn Host>, Relation)>,
) -> Value {
    Value::from_object(ColumnValue {
        column,
        syntax,
        origin,
    })
}

impl std::fmt::Debug for ColumnValue {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "<Column {}>", self.column.name)
    }
}

struct Type {
    written: String,
    name: String,
    sizes: Vec<i64>,
}

impl Type {
    fn is(&self, names: &[&str]) -> bool {
        names.contains(&types::standard_name(&self.name.to_lowercase()))
    }

    fn is_string(&self) -> bool {
        self.is(&["text", "character varying", "character", "string"])
    }

    fn string_size(&self) -> Outcome<i64> {
        self.is_string()
            .then(|| self.sizes.first().copied().unwrap_or(UNSIZED_TEXT))
            .ok_or_else(|| fail("this column is not a string"))
    }

    fn size(&self, at: usize, applies: bool) -> Value {
        self.sizes
            .get(at)
            .filter(|_| applies)
            .map_or_else(none, |size| (*size).into())
    }
}

impl ColumnValue {
    fn data_type(&self) -> Outcome<Type> {
        let written = match (&self.column.data_type, &self.origin) {
            (_, Some((host, relation))) => host.column_type(relation, &self.column.name)?,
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
        })
    }
}

impl Object for ColumnValue {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        // An error as a value fails the template that reads it.
        let typed = |read: fn(Type) -> Value| Some(self.data_type().map_or_else(Value::from, read));
        match key.as_str()? {
            "name" | "column" => Some(self.column.name.clone().into()),
            "quoted" => Some(self.syntax.quoted(&self.column.name).into()),
            "dtype" => typed(|it| it.name.into()),
            "data_type" => typed(|it| match it.string_size() {
                Ok(size) if it.is(&["character"]) => format!("character varying({size})").into(),
                _ => it.written.into(),
            }),
            "char_size" => typed(|it| it.size(0, it.is_string())),
            "numeric_precision" => typed(|it| it.size(0, it.is(&["numeric"]))),
            "numeric_scale" => typed(|it| it.size(1, it.is(&["numeric"]))),
            _ => None,
        }
    }

    fn call_method(self: &Arc<Self>, _: &mut State, method: &str, args: &[Value]) -> Outcome {
        const INTEGERS: &[&str] = &["tinyint", "smallint", "integer", "bigint", "hugeint"];
        const FLOATS: &[&str] = &["real", "double precision"];
        let it = self.data_type()?;
        Ok(match (method, args) {
            ("is_string", _) => it.is_string().into(),
            ("is_integer", _) => it.is(INTEGERS).into(),
            ("is_float", _) => it.is(FLOATS).into(),
            ("is_numeric", _) => it.is(&["numeric"]).into(),
            ("is_number", _) => (it.is(INTEGERS) || it.is(FLOATS) || it.is(&["numeric"])).into(),
            ("string_size", _) => it.string_size()?.into(),
            ("literal", [value]) => format!("cast({value} as {})", it.written).into(),
            ("can_expand_to", [other]) => {
                let other = other
                    .downcast_object_ref::<Self>()
                    .ok_or_else(|| fail("expected a column"))?
                    .data_type()?;
                (it.is_string() && other.is_string() && other.string_size()? > it.string_size()?)
                    .into()
            }
            _ => return Err(ErrorKind::UnknownMethod.into()),
        })
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<std::cmp::Ordering> {
        let other = &other.downcast_ref::<Self>()?.column;
        Some((&self.column.name, &self.column.data_type).cmp(&(&other.name, &other.data_type)))
    }
}

/// `api.Column`.
pub(super) fn class() -> Value {
    Value::from_object(Methods(
        class_method,
        &["create", "translate_type", "numeric_type", "string_type"],
    ))
}

fn class_method(context: &Context, state: &mut State, method: &str, args: Args) -> Outcome {
    let sized = |name: String, sizes: &[Option<Value>]| match sizes
        .iter()
        .flatten()
        .map(Value::to_string)
        .collect::<Vec<_>>()
    {
        sizes if sizes.is_empty() => name,
        sizes => format!("{name}({})", sizes.join(",")),
    };
    let mut translated = |name: String| match context
        .built_in("type_string")
        .filter(|_| name.eq_ignore_ascii_case("string"))
    {
        Some(type_string) => type_string.call(state, &[]).map(|value| value.to_string()),
        None => Ok(name),
    };
    let column = |name: String, data_type: String| {
        Ok(column_value(
            Column::new(&name, Some(&data_type)),
            context.syntax()?,
            None,
        ))
    };
    match method {
        "" => {
            let sizes = [
                args.given(2, "char_size"),
                args.given(3, "numeric_precision"),
                args.given(4, "numeric_scale"),
            ];
            column(
                args.text(0, "column")?,
                sized(args.text(1, "dtype")?, &sizes),
            )
        }
        "create" => column(
            args.text(0, "name")?,
            translated(args.text(1, "label_or_dtype")?)?,
        ),
        "from_description" => column(args.text(0, "name")?, args.text(1, "raw_data_type")?),
        "translate_type" => translated(args.text(0, "dtype")?).map(Value::from),
        "string_type" => Ok(sized("character varying".into(), &[args.given(0, "size")]).into()),
        "numeric_type" => Ok(sized(
            args.text(0, "dtype")?,
            &[args.given(1, "precision"), args.given(2, "scale")],
        )
        .into()),
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}
