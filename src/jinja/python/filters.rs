//! The filters that minijinja lacks, or that differ from Jinja2's and dbt's.

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{Environment, State, Value, filters as stock};

use super::generator::generator;
use super::{attributes, number, printing, sequences, strings, type_name};
use crate::jinja::context::Context;
use crate::jinja::{Args, Mode, Outcome, fail};

pub(super) type Filter = fn(&mut State, &Value, Args) -> Outcome;

/// Each filter, with the names of its parameters.
const FILTERS: &[(&str, &[&str], Filter)] = &[
    ("string", &[], |_, value, _| {
        Ok(printing::text(value)?.into())
    }),
    ("as_text", &[], |_, value, _| {
        Ok(printing::text(value)?.into())
    }),
    ("as_bool", &[], |state, value, _| {
        native(state, value, Some(ValueKind::Bool))
    }),
    ("as_number", &[], |state, value, _| {
        native(state, value, Some(ValueKind::Number))
    }),
    ("as_native", &[], |state, value, _| {
        native(state, value, None)
    }),
    ("is_list", &[], |_, value, _| {
        Ok((type_name(value) == "list").into())
    }),
    ("default", &["default_value", "boolean"], default),
    ("d", &["default_value", "boolean"], default),
    ("attr", &["name"], attr),
    ("int", &["default", "base"], number::to_integer),
    ("float", &["default"], number::to_float),
    ("round", &["precision", "method"], number::round),
    ("abs", &[], number::absolute),
    ("upper", &[], |_, value, _| {
        Ok(printing::text(value)?.to_uppercase().into())
    }),
    ("lower", &[], |_, value, _| {
        Ok(printing::text(value)?.to_lowercase().into())
    }),
    ("capitalize", &[], |_, value, _| {
        Ok(strings::title(&printing::text(value)?, |_| false).into())
    }),
    ("trim", &["chars"], |_, value, args| {
        Ok(strings::strip(&printing::text(value)?, "strip", args)?.into())
    }),
    ("replace", &["old", "new", "count"], |_, value, args| {
        let count = args.integer(2, "count", -1)?;
        Ok(strings::replace(
            &printing::text(value)?,
            &args.text(0, "old")?,
            &args.text(1, "new")?,
            count,
        )?
        .into())
    }),
    ("indent", &["width", "first", "blank"], indent),
    ("urlencode", &[], urlencode),
    ("pprint", &[], |_, value, _| {
        Ok(printing::pretty(value)?.into())
    }),
    ("title", &[], |_, value, _| {
        Ok(strings::title(&printing::text(value)?, |c| {
            c.is_whitespace() || "-({[<".contains(c)
        })
        .into())
    }),
    ("center", &["width"], |_, value, args| {
        Ok(strings::pad(&printing::text(value)?, "center", args)?.into())
    }),
    ("wordcount", &[], |_, value, _| {
        Ok(printing::text(value)?
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|w| !w.is_empty())
            .count()
            .into())
    }),
    (
        "truncate",
        &["length", "killwords", "end", "leeway"],
        truncate,
    ),
    ("escape", &[], escape),
    ("e", &[], escape),
    ("tojson", &["indent"], tojson),
];

pub(super) fn install(environment: &mut Environment) {
    for &(name, parameters, filter) in FILTERS.iter().chain(sequences::FILTERS) {
        environment.add_filter(
            name,
            move |state: &mut State, value: &Value, rest: Rest<ValueOrKwargs>| {
                let all = rest.into_values();
                let args = Args::new(&all);
                args.only(name, parameters)?;
                filter(state, value, args)
            },
        );
    }
    environment.add_filter("format", format);

    let lazy = [
        ("map", Value::from_function(stock::map)),
        ("select", Value::from_function(stock::select)),
        ("reject", Value::from_function(stock::reject)),
        ("selectattr", Value::from_function(stock::selectattr)),
        ("rejectattr", Value::from_function(stock::rejectattr)),
    ];
    for (name, filter) in lazy {
        environment.add_filter(
            name,
            move |state: &mut State, value: &Value, rest: Rest<ValueOrKwargs>| -> Outcome {
                // Of all filters, only these take none and zero for an empty list.
                if value.as_object().is_none() && !value.is_true() {
                    return Ok(generator(vec![]));
                }
                let mut all = rest.into_values();
                all.insert(0, sequences::iterate(state, value)?.into());
                Ok(generator(filter.call(state, &all)?.try_iter()?.collect()))
            },
        );
    }

    environment.add_filter("striptags", minijinja_contrib::filters::striptags);
    environment.add_filter("filesizeformat", minijinja_contrib::filters::filesizeformat);
    for not_in_dbt in ["split", "lines", "bool", "chain", "zip"] {
        environment.remove_filter(not_in_dbt);
    }
}

fn format(state: &mut State, value: &Value, rest: Rest<ValueOrKwargs>) -> Outcome<String> {
    let all = rest.into_values();
    let values = match &all[..] {
        [named] if named.is_kwargs() => named.clone(),
        _ => super::tuple(all),
    };
    super::formats::percent(state, &printing::text(value)?, &values)
}

/// Unlike `a.b`, it never finds the key of a dict.
fn attr(state: &mut State, value: &Value, args: Args) -> Outcome {
    let name = args.string(0, "name")?;
    if type_name(value) == "dict" && !attributes::is_method(&name) {
        return Ok(Value::UNDEFINED);
    }
    attributes::attribute(state, value, &name)
}

fn urlencode(_: &mut State, value: &Value, _: Args) -> Outcome {
    let quoted = |value: &Value| stock::urlencode(&printing::text(value)?.into());
    if value.as_str().is_some() || !sequences::is_iterable(value) {
        return Ok(quoted(value)?.into());
    }
    let mut fields = vec![];
    for (name, item) in super::pairs(value)? {
        fields.push(
            format!("{}={}", quoted(&name)?, quoted(&item)?)
                .replace("%20", "+")
                .replace('/', "%2F"),
        );
    }
    Ok(fields.join("&").into())
}

/// In a YAML value, reads text as a Python literal. In SQL, does nothing.
fn native(state: &mut State, value: &Value, wanted: Option<ValueKind>) -> Outcome {
    if Context::of(state)?.mode != Mode::Setting {
        return Ok(value.clone());
    }
    let literal = value.as_str().and_then(super::literal);
    match (literal.unwrap_or_else(|| value.clone()), wanted) {
        (converted, Some(kind)) if converted.kind() != kind => {
            Err(fail(format!("{converted:?} is not a {kind}")))
        }
        (converted, _) => Ok(converted),
    }
}

fn default(_: &mut State, value: &Value, args: Args) -> Outcome {
    let replaced = value.is_undefined() || args.flag(1, "boolean") && !value.is_true();
    Ok(if replaced {
        args.get(0, "default_value").unwrap_or("".into())
    } else {
        value.clone()
    })
}

fn indent(state: &mut State, value: &Value, args: Args) -> Outcome {
    let margin = match args.get(0, "width") {
        Some(width) if width.as_str().is_some() => width.to_string(),
        _ => strings::repeated(" ", args.integer(0, "width", 4)?.max(0) as usize)?,
    };
    let Some(text) = value.as_str() else {
        return if Context::excuses(state, value) {
            Ok("".into())
        } else {
            Err(fail("`indent` takes text"))
        };
    };
    let mut indented = String::new();
    for (number, line) in strings::lines(&format!("{text}\n"), false)
        .into_iter()
        .enumerate()
    {
        state.consume_fuel(margin.len() as u64 / 16)?;
        let moves = if number == 0 {
            args.flag(1, "first")
        } else {
            !line.is_empty() || args.flag(2, "blank")
        };
        indented.extend([
            if number == 0 { "" } else { "\n" },
            if moves { &margin } else { "" },
            line,
        ]);
    }
    Ok(indented.into())
}

fn truncate(_: &mut State, value: &Value, args: Args) -> Outcome {
    let (text, end) = (
        printing::text(value)?,
        args.optional_text(2, "end")?.unwrap_or("...".into()),
    );
    let (length, leeway) = (
        args.integer(0, "length", 255)?.max(0) as usize,
        args.integer(3, "leeway", 5)?.max(0) as usize,
    );
    if length < end.chars().count() {
        return Err(fail(
            "the length of `truncate` leaves no room for its ending",
        ));
    }
    if text.chars().count() <= length + leeway {
        return Ok(text.into());
    }
    let kept: String = text
        .chars()
        .take(length.saturating_sub(end.chars().count()))
        .collect();
    let whole_words = kept
        .rsplit_once(' ')
        .filter(|_| !args.flag(1, "killwords"))
        .map_or(kept.as_str(), |(words, _)| words);
    Ok(format!("{whole_words}{end}").into())
}

fn replaced(text: String, replacements: &[(char, &str)]) -> Value {
    replacements
        .iter()
        .fold(text, |text, (from, to)| text.replace(*from, to))
        .into()
}

fn escape(_: &mut State, value: &Value, _: Args) -> Outcome {
    if value.is_safe() {
        return Ok(value.clone());
    }
    let entities = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('\'', "&#39;"),
        ('"', "&#34;"),
    ];
    Ok(Value::from_safe_string(
        replaced(printing::text(value)?, &entities).to_string(),
    ))
}

fn tojson(state: &mut State, value: &Value, args: Args) -> Outcome {
    let text = printing::strict_json(
        state,
        value,
        true,
        args.given(0, "indent").and_then(|width| width.as_usize()),
    )?;
    Ok(replaced(
        text,
        &[
            ('<', "\\u003c"),
            ('>', "\\u003e"),
            ('&', "\\u0026"),
            ('\'', "\\u0027"),
        ],
    ))
}
