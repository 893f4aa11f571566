//! The filters that work on text. Most take any value, and convert it as `str` does.

use minijinja::value::{Rest, ValueOrKwargs};
use minijinja::{Environment, State, Value, filters as stock};

use super::add;
use crate::jinja::context::Context;
use crate::jinja::python::containers::{is_iterable, pairs, tuple};
use crate::jinja::python::formats;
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

    environment.add_filter("format", format);
    environment.add_filter("striptags", minijinja_contrib::filters::striptags);
    environment.add_filter("filesizeformat", minijinja_contrib::filters::filesizeformat);
}

fn upper(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(text(value)?.to_uppercase().into())
}

fn lower(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(text(value)?.to_lowercase().into())
}

fn capitalize(_: &mut State, value: &Value, _: Args) -> Outcome {
    Ok(case::capitalize(&text(value)?).into())
}

/// Unlike the method of this name, it starts no word after a digit or an apostrophe.
fn title(_: &mut State, value: &Value, _: Args) -> Outcome {
    let ends_word = |c: char| c.is_whitespace() || "-({[<".contains(c);
    Ok(case::title(&text(value)?, ends_word).into())
}

fn trim(_: &mut State, value: &Value, args: Args) -> Outcome {
    Ok(strings::strip(&text(value)?, "strip", args)?.into())
}

fn replace(_: &mut State, value: &Value, args: Args) -> Outcome {
    let count = args.integer(2, "count", -1)?;
    let text = text(value)?;
    let old = args.text(0, "old")?;
    let new = args.text(1, "new")?;
    Ok(strings::replace(&text, &old, &new, count)?.into())
}

fn center(_: &mut State, value: &Value, args: Args) -> Outcome {
    Ok(padding::pad(&text(value)?, Alignment::Center, args)?.into())
}

fn wordcount(_: &mut State, value: &Value, _: Args) -> Outcome {
    let text = text(value)?;
    let words = text.split(|c| !strings::is_word_character(c));
    Ok(words.filter(|word| !word.is_empty()).count().into())
}

/// `'%s' | format(a)` is `'%s' % (a,)`. Named arguments become a dict.
fn format(state: &mut State, value: &Value, rest: Rest<ValueOrKwargs>) -> Outcome<String> {
    let args = rest.into_values();
    let values = match args.as_slice() {
        [named] if named.is_kwargs() => named.clone(),
        _ => tuple(args),
    };
    formats::percent(state, &text(value)?, &values)
}

fn indent(state: &mut State, value: &Value, args: Args) -> Outcome {
    let margin = match args.get(0, "width") {
        Some(width) if width.as_str().is_some() => width.to_string(),
        _ => strings::repeated(" ", args.integer(0, "width", 4)?.max(0) as usize)?,
    };
    let indents_first = args.flag(1, "first");
    let indents_blank = args.flag(2, "blank");
    let Some(text) = value.as_str() else {
        if Context::excuses(state, value) {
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
    Ok(indented.into())
}

fn truncate(_: &mut State, value: &Value, args: Args) -> Outcome {
    let text = text(value)?;
    let end = args.optional_text(2, "end")?.unwrap_or("...".into());
    let length = args.integer(0, "length", 255)?.max(0) as usize;
    let leeway = args.integer(3, "leeway", 5)?.max(0) as usize;

    let Some(room) = length.checked_sub(end.chars().count()) else {
        return Err(fail(
            "the length of `truncate` leaves no room for its ending",
        ));
    };
    if text.chars().count() <= length + leeway {
        return Ok(text.into());
    }

    let mut kept: String = text.chars().take(room).collect();
    if !args.flag(1, "killwords")
        && let Some(last_space) = kept.rfind(' ')
    {
        kept.truncate(last_space);
    }
    Ok((kept + &end).into())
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

fn escape(_: &mut State, value: &Value, _: Args) -> Outcome {
    if value.is_safe() {
        return Ok(value.clone());
    }
    let escaped = text(value)?
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('\'', "&#39;")
        .replace('"', "&#34;");
    Ok(Value::from_safe_string(escaped))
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
