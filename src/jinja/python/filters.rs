//! The filters and tests that minijinja lacks, or that differ from Jinja2's and dbt's.

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{Environment, State, UndefinedBehavior, Value, filters as stock};

use super::containers::View;
use super::{printing, strings};
use crate::jinja::context::Context;
use crate::jinja::{Args, Macro, Mode, Outcome, fail};

type Filter = fn(&mut State, &Value, Args) -> Outcome;

const FILTERS: &[(&str, Filter)] = &[
    ("string", |_, value, _| Ok(printing::text(value)?.into())),
    ("as_text", |_, value, _| Ok(printing::text(value)?.into())),
    ("as_bool", |state, value, _| native(state, value, Some(ValueKind::Bool))),
    ("as_number", |state, value, _| native(state, value, Some(ValueKind::Number))),
    ("as_native", |state, value, _| native(state, value, None)),
    ("is_list", |_, value, _| Ok((value.kind() == ValueKind::Seq && !value.is_tuple()).into())),
    ("length", length),
    ("count", length),
    ("default", default),
    ("d", default),
    ("int", int),
    ("float", |_, value, args| Ok(as_float(value).map(Value::from).or(args.get(0, "default")).unwrap_or(0.0.into()))),
    ("indent", indent),
    ("title", |_, value, _| {
        Ok(strings::title(&printing::text(value)?, |c| c.is_whitespace() || "-({[<".contains(c)).into())
    }),
    ("center", |_, value, args| Ok(strings::pad(&printing::text(value)?, "center", args)?.into())),
    ("wordcount", |_, value, _| {
        Ok(printing::text(value)?
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|w| !w.is_empty())
            .count()
            .into())
    }),
    ("format", |state, value, args| {
        let named = || Value::from_object(args.all_named().into_iter().collect::<crate::jinja::Map>());
        let values = if args.positional.is_empty() { named() } else { super::tuple(args.positional.to_vec()) };
        super::arithmetic::modulo(state, &printing::text(value)?.into(), &values)
    }),
    ("truncate", truncate),
    ("escape", escape),
    ("e", escape),
    ("tojson", tojson),
];

pub(super) fn install(environment: &mut Environment) {
    for &(name, filter) in FILTERS {
        environment.add_filter(name, move |state: &mut State, value: &Value, rest: Rest<ValueOrKwargs>| {
            filter(state, value, Args::new(&rest.into_values()))
        });
    }
    // These give generators, which are true even when empty.
    let lazy = [
        ("map", Value::from_function(stock::map)),
        ("select", Value::from_function(stock::select)),
        ("reject", Value::from_function(stock::reject)),
        ("selectattr", Value::from_function(stock::selectattr)),
        ("rejectattr", Value::from_function(stock::rejectattr)),
    ];
    for (name, filter) in lazy {
        environment.add_filter(name, move |state: &mut State, all: Rest<ValueOrKwargs>| -> Outcome {
            let items = filter.call(state, &all.into_values())?.try_iter()?.collect();
            Ok(Value::from_object(View { kind: "generator".into(), items }))
        });
    }
    environment.add_filter("striptags", minijinja_contrib::filters::striptags);
    environment.add_filter("filesizeformat", minijinja_contrib::filters::filesizeformat);
    environment.add_test("sequence", |v: &Value| {
        matches!(v.kind(), ValueKind::Seq | ValueKind::String | ValueKind::Map | ValueKind::Undefined)
    });
    environment.add_test("iterable", |value: &Value| !value.is_none() && value.try_iter().is_ok());
    environment.add_test("number", |value: &Value| matches!(value.kind(), ValueKind::Number | ValueKind::Bool));
    environment.add_test("callable", |value: &Value| {
        value.downcast_object_ref::<Macro>().is_some()
            || value.downcast_object_ref::<crate::jinja::args::Function>().is_some()
            || value.downcast_object_ref::<crate::jinja::macro_call::Dispatched>().is_some()
    });
}

/// In a YAML value, reads text as a Python literal. In SQL, does nothing.
fn native(state: &mut State, value: &Value, wanted: Option<ValueKind>) -> Outcome {
    if Context::of(state)?.mode != Mode::Setting {
        return Ok(value.clone());
    }
    let literal = value.as_str().and_then(super::literal);
    match (literal.unwrap_or_else(|| value.clone()), wanted) {
        (converted, Some(kind)) if converted.kind() != kind => Err(fail(format!("{converted:?} is not a {kind}"))),
        (converted, _) => Ok(converted),
    }
}

fn length(state: &mut State, value: &Value, _: Args) -> Outcome {
    // A result that the script has yet to fetch has a length that only stands in for a number.
    if let Some(stand_in) =
        value.as_object().filter(|_| value.kind() != ValueKind::Map).and_then(|o| o.get_value_by_str("__length"))
    {
        return Ok(stand_in);
    }
    let absent = value.is_undefined() || value.is_none() && state.undefined_behavior() == UndefinedBehavior::Chainable;
    if absent { Ok(0.into()) } else { stock::length(value).map(Value::from) }
}

fn default(_: &mut State, value: &Value, args: Args) -> Outcome {
    let replaced = value.is_undefined() || args.flag(1, "boolean") && !value.is_true();
    Ok(if replaced { args.get(0, "default_value").unwrap_or("".into()) } else { value.clone() })
}

fn as_float(value: &Value) -> Option<f64> {
    match value.kind() {
        ValueKind::Bool => Some(f64::from(value.is_true())),
        ValueKind::Number => f64::try_from(value.clone()).ok(),
        _ => value.as_str()?.trim().parse().ok(),
    }
}

fn int(_: &mut State, value: &Value, args: Args) -> Outcome {
    let base = args.integer(1, "base", 10)?.clamp(2, 36) as u32;
    let exact = match value.as_str() {
        Some(text) => i128::from_str_radix(
            text.replace('_', "").trim().trim_start_matches(if base == 16 { "0x" } else { "+" }),
            base,
        )
        .ok(),
        None => i128::try_from(value.clone()).ok(),
    };
    let whole = exact.or_else(|| as_float(value).filter(|number| number.is_finite()).map(|number| number as i128));
    Ok(whole.map(|n| i64::try_from(n).map_or(n.into(), Value::from)).or(args.get(0, "default")).unwrap_or(0.into()))
}

fn indent(state: &mut State, value: &Value, args: Args) -> Outcome {
    let margin = match args.get(0, "width") {
        Some(width) if width.as_str().is_some() => width.to_string(),
        _ => strings::repeated(" ", args.integer(0, "width", 4)?.max(0) as usize)?,
    };
    let (text, mut indented) = (printing::text(value)?, String::new());
    for (number, line) in text.split('\n').enumerate() {
        state.consume_fuel(margin.len() as u64 / 16)?;
        let moves = if number == 0 { args.flag(1, "first") } else { !line.is_empty() || args.flag(2, "blank") };
        indented.extend([if number == 0 { "" } else { "\n" }, if moves { &margin } else { "" }, line]);
    }
    Ok(indented.into())
}

fn truncate(_: &mut State, value: &Value, args: Args) -> Outcome {
    let (text, end) = (printing::text(value)?, args.optional_text(2, "end")?.unwrap_or("...".into()));
    let (length, leeway) =
        (args.integer(0, "length", 255)?.max(0) as usize, args.integer(3, "leeway", 5)?.max(0) as usize);
    if text.chars().count() <= length + leeway {
        return Ok(text.into());
    }
    let kept: String = text.chars().take(length.saturating_sub(end.chars().count())).collect();
    let whole_words =
        kept.rsplit_once(' ').filter(|_| !args.flag(1, "killwords")).map_or(kept.as_str(), |(words, _)| words);
    Ok(format!("{whole_words}{end}").into())
}

fn replaced(text: String, replacements: &[(char, &str)]) -> Value {
    replacements.iter().fold(text, |text, (from, to)| text.replace(*from, to)).into()
}

fn escape(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(replaced(
        printing::text(value)?,
        &[('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('\'', "&#39;"), ('"', "&#34;")],
    ))
}

fn tojson(_: &mut State, value: &Value, args: Args) -> Outcome {
    let text = printing::json(value, true, args.given(0, "indent").and_then(|width| width.as_usize()))?;
    Ok(replaced(text, &[('<', "\\u003c"), ('>', "\\u003e"), ('&', "\\u0026"), ('\'', "\\u0027")]))
}
