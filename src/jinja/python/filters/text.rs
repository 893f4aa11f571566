//! The filters that work on text. Most take any value, and convert it as `str` does.

use minijinja::value::{Rest, ValueOrKwargs};
use minijinja::{Environment, State, Value, filters as stock};

use super::add;
use crate::jinja::context::Context;
use crate::jinja::python::containers::{is_iterable, pairs, tuple};
use crate::jinja::python::markup;
use crate::jinja::python::operators::arithmetic;
use crate::jinja::python::printing::text;
use crate::jinja::python::strings::padding::{self, Alignment};
use crate::jinja::python::strings::splitting::{self, LineEnds};
use crate::jinja::python::strings::{self, case};
use crate::jinja::{Args, Outcome, fail};

pub fn install(environment: &mut Environment) {
    add(environment, "upper", &[], upper);
    add(environment, "lower", &[], lower);
    add(environment, "capitalize", &[], capitalize);
    add(environment, "title", &[], title);
    add(environment, "trim", &["chars"], trim);
    add(environment, "replace", &["old", "new", "count"], replace);
    add(environment, "center", &["width"], center);
    add(environment, "wordcount", &[], wordcount);
    add(environment, "indent", &["width", "first", "blank"], indent);
    add(
        environment,
        "truncate",
        &["length", "killwords", "end", "leeway"],
        truncate,
    );
    add(environment, "urlencode", &[], urlencode);
    add(environment, "escape", &[], escape);
    add(environment, "e", &[], escape);
    add(environment, "forceescape", &[], force_escape);
    add(environment, "safe", &[], safe);
    add(environment, "striptags", &[], striptags);

    environment.add_filter("format", format);
    environment.add_filter("__only_text", only_text);
}

fn upper(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(markup::like(value, text(value)?.to_uppercase().into()))
}

fn lower(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(markup::like(value, text(value)?.to_lowercase().into()))
}

fn capitalize(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(markup::like(value, case::capitalize(&text(value)?).into()))
}

/// Unlike the method of this name, it starts no word after a digit or an apostrophe.
fn title(_: &mut State, value: &Value, _: Args) -> Outcome {
    let ends_word = |c: char| strings::is_space(c) || "-({[<".contains(c);
    Ok(case::title(&text(value)?, case::Initial::Upper, ends_word).into())
}

fn trim(_: &mut State, value: &Value, args: Args) -> Outcome {
    Ok(markup::like(
        value,
        strings::strip(&text(value)?, "strip", args)?.into(),
    ))
}

fn replace(_: &mut State, value: &Value, args: Args) -> Outcome {
    let count = args.integer(2, "count", -1)?;
    let text = text(value)?;
    let old = args.text(0, "old")?;
    let new = args.text(1, "new")?;
    Ok(strings::replace(&text, &old, &new, count)?.into())
}

fn center(_: &mut State, value: &Value, args: Args) -> Outcome {
    Ok(markup::like(
        value,
        padding::pad(&text(value)?, Alignment::Center, args)?.into(),
    ))
}

fn wordcount(_: &mut State, value: &Value, _: Args) -> Outcome {
    let text = text(value)?;
    let words = text.split(|c| !strings::is_word_character(c));
    Ok(words.filter(|word| !word.is_empty()).count().into())
}

/// `'%s' | format(a)` is `'%s' % (a,)`. Named arguments become a dict.
fn format(state: &mut State, value: &Value, rest: Rest<ValueOrKwargs>) -> Outcome {
    let args = rest.into_values();
    let values = match args.as_slice() {
        [named] if named.is_kwargs() => named.clone(),
        _ => tuple(args),
    };
    arithmetic::modulo(state, &markup::like(value, text(value)?.into()), &values)
}

fn indent(state: &mut State, value: &Value, args: Args) -> Outcome {
    let margin = match args.get(0, "width") {
        Some(width) if width.as_str().is_some() => width.to_string(),
        _ => strings::repeated(" ", args.whole_or(0, "width", 4)?.max(0) as usize)?,
    };
    let indents_first = args.flag(1, "first");
    let indents_blank = args.flag(2, "blank");
    let Some(text) = value.as_str() else {
        if Context::is_unknown_yet(state, value) {
            return Ok("".into());
        }
        return Err(fail("`indent` takes text"));
    };

    // With one more line break, one that ends the text is followed by an empty line, and so kept.
    let text = format!("{text}\n");
    let mut indented = String::new();
    for (number, line) in splitting::lines(&text, LineEnds::Drop)
        .into_iter()
        .enumerate()
    {
        state.consume_fuel(margin.len() as u64 / 16)?;
        if number > 0 {
            indented.push('\n');
        }
        let has_margin = if number == 0 {
            indents_first
        } else {
            indents_blank || !line.is_empty()
        };
        if has_margin {
            indented.push_str(&margin);
        }
        indented.push_str(line);
    }
    Ok(markup::like(value, indented.into()))
}

fn truncate(state: &mut State, value: &Value, args: Args) -> Outcome {
    let end = match args.get(2, "end") {
        Some(_) => args.string(2, "end")?,
        None => "...".into(),
    };
    let unsigned = |number: i64| {
        usize::try_from(number).map_err(|_| fail("`truncate` takes no negative number"))
    };
    let length = unsigned(args.whole_or(0, "length", 255)?)?;
    let leeway = unsigned(args.integer(3, "leeway", 5)?)?;

    let Some(room) = length.checked_sub(end.chars().count()) else {
        return Err(fail(
            "the length of `truncate` leaves no room for its ending",
        ));
    };
    let is_short = value.len().is_some_and(|actual| actual <= length + leeway);
    if is_short || value.is_undefined() || Context::is_unknown_yet(state, value) {
        return Ok(value.clone());
    }
    let Some(text) = value.as_str() else {
        return Err(fail("`truncate` takes text"));
    };

    let mut kept: String = text.chars().take(room).collect();
    if !args.flag(1, "killwords")
        && let Some(last_space) = kept.rfind(' ')
    {
        kept.truncate(last_space);
    }
    Ok(markup::like(value, (kept + &end).into()))
}

/// Text is quoted as a path, and a dict or a list of pairs as a query string.
fn urlencode(_: &mut State, value: &Value, _: Args) -> Outcome {
    if value.as_str().is_some() || !is_iterable(value) {
        return Ok(url_quoted(value)?.into());
    }
    let mut fields = vec![];
    for (name, item) in pairs(value)? {
        let field = format!("{}={}", url_quoted(&name)?, url_quoted(&item)?);
        fields.push(field.replace("%20", "+").replace('/', "%2F"));
    }
    Ok(fields.join("&").into())
}

fn url_quoted(value: &Value) -> Outcome<String> {
    stock::urlencode(&text(value)?.into())
}

fn striptags(_: &mut State, value: &Value, _: Args) -> Outcome {
    let text = text(value)?.replace(strings::is_space, " ");
    Ok(minijinja_contrib::filters::striptags(text).into())
}

fn safe(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(Value::from_safe_string(text(value)?))
}

fn escape(_: &mut State, value: &Value, _: Args) -> Outcome {
    markup::escape(value)
}

fn force_escape(_: &mut State, value: &Value, _: Args) -> Outcome {
    markup::escape(&text(value)?.into())
}

/// The result of a `filter` block.
fn only_text(value: &Value) -> Outcome {
    if value.as_str().is_none() {
        return Err(fail("the filter of a block must give text"));
    }
    Ok(value.clone())
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::printed;

    #[test]
    fn indent_leaves_first_and_blank_lines_unless_asked() {
        assert_eq!(printed(r"'a\n\nb\n' | indent(1)"), "a\n\n b\n");
        assert_eq!(printed(r"'a\n\nb' | indent('>', true, true)"), ">a\n>\n>b");
    }

    #[test]
    fn truncate_keeps_whole_words_unless_asked() {
        assert_eq!(printed("'foo bar baz qux' | truncate(9)"), "foo...");
        assert_eq!(
            printed("'foo bar baz qux' | truncate(9, true)"),
            "foo ba..."
        );
    }
}
