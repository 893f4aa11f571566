//! `str.format`: <https://docs.python.org/3/library/string.html#format-string-syntax>.

use minijinja::{State, Value};

use super::formatted_by_script;
use super::specification::format_value;
use crate::jinja::context::Context;
use crate::jinja::python::printing;
use crate::jinja::{Args, Outcome, Use, fail};

pub fn format(state: &State, format: &str, args: Args) -> Outcome<String> {
    args.check_names()?;
    fill(state, format, args, &mut Numbering::default(), 0)
}

/// Cuts at the brace that closes a field.
fn split_field(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    for (at, brace) in text.match_indices(['{', '}']) {
        depth += if brace == "{" { 1 } else { -1 };
        if depth < 0 {
            return Some((&text[..at], &text[at + 1..]));
        }
    }
    None
}

/// The specification of a field may hold fields, as in `{:>{width}}`. `depth` counts those around.
fn fill(
    state: &State,
    format: &str,
    args: Args,
    numbering: &mut Numbering,
    depth: usize,
) -> Outcome<String> {
    if depth > 2 {
        return Err(fail("the fields of this format string nest too deeply"));
    }
    let mut text = String::new();
    let mut rest = format;
    while let Some(brace) = rest.find(['{', '}']) {
        text.push_str(&rest[..brace]);
        rest = &rest[brace..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text.push_str(&rest[..1]);
            rest = &rest[2..];
            continue;
        }

        let enclosed = rest.strip_prefix('{').and_then(split_field);
        let Some((inside, after)) = enclosed else {
            return Err(fail("a brace of the format string has no partner"));
        };
        let field = Field::parse(inside);
        let value = field.value(state, args, numbering)?;
        let specification = fill(state, field.specification, args, numbering, depth + 1)?;
        let formatted = field.format(state, value, &specification, depth)?;
        state.consume_fuel(formatted.len() as u64 / 64)?;
        text.push_str(&formatted);
        rest = after;
    }
    Ok(text + rest)
}

/// `{path!conversion:specification}`. A part that is left out is empty.
struct Field<'a> {
    /// An argument and the steps into it, as in `0.name` or `row[1]`.
    path: &'a str,
    conversion: &'a str,
    specification: &'a str,
}

impl<'a> Field<'a> {
    fn parse(inside: &'a str) -> Self {
        let (head, specification) = inside.split_once(':').unwrap_or((inside, ""));
        let (path, conversion) = head.split_once('!').unwrap_or((head, ""));
        Self {
            path,
            conversion,
            specification,
        }
    }

    fn value(&self, state: &State, args: Args, numbering: &mut Numbering) -> Outcome {
        let path = self.path;
        let mut steps = path
            .split(['.', '['])
            .map(|step| step.trim_end_matches(']'));
        let name = steps.next().unwrap_or_default();
        let argument = match numbering.position(name)? {
            Some(position) => args.get(position, name),
            None => args.named(name),
        };
        let Some(mut value) = argument else {
            return Err(fail(format!(
                "the format string has no value for `{{{path}}}`"
            )));
        };

        for step in steps {
            let key = step.parse::<i64>().map_or(step.into(), Value::from);
            value = Context::watch(state, Use::Filter("__item"), &value).get_item(&key)?;
        }
        Ok(value)
    }

    fn format(
        &self,
        state: &State,
        mut value: Value,
        specification: &str,
        depth: usize,
    ) -> Outcome<String> {
        let is_pasted =
            specification.is_empty() && depth == 0 && !matches!(self.conversion, "r" | "a");
        if !is_pasted {
            let answer = Context::watch(state, Use::Format(specification), &value);
            if let Some(placeholder) = formatted_by_script(&value, &answer) {
                return Ok(placeholder.into());
            }
            value = answer;
        }

        let converted = match self.conversion {
            "" => value,
            "s" => printing::text(&value)?.into(),
            "r" => printing::repr(&value)?.into(),
            "a" => printing::ascii(&value)?.into(),
            other => {
                return Err(fail(format!(
                    "delsert does not have the conversion `!{other}`"
                )));
            }
        };
        format_value(&converted, specification)
    }
}

/// Fields may be numbered, as `{0}` is, or count themselves, as `{}` does, but not both.
#[derive(Default)]
struct Numbering {
    automatic_fields: usize,
    has_numbered_field: bool,
}

impl Numbering {
    /// The position of the next field's argument. `None` if the field names it.
    fn position(&mut self, name: &str) -> Outcome<Option<usize>> {
        let mut position = None;
        if name.is_empty() {
            position = Some(self.automatic_fields);
            self.automatic_fields += 1;
        } else if let Ok(number) = name.parse() {
            position = Some(number);
            self.has_numbered_field = true;
        }

        if self.has_numbered_field && self.automatic_fields > 0 {
            return Err(fail(
                "the format string numbers some of its fields, but not all",
            ));
        }
        Ok(position)
    }
}

#[cfg(test)]
mod tests {
    use crate::jinja::python::testing::{printed, refusal};

    #[test]
    fn a_field_may_reach_into_its_argument() {
        assert_eq!(
            printed("'{0[1]} {a.b!r}'.format([1, 2], a={'b': 'c'})"),
            "2 'c'"
        );
    }

    #[test]
    fn malformed_formats_are_refused() {
        assert!(refusal("'{} {0}'.format(1)").contains("numbers some of its fields"));
        assert!(refusal("'a}'.format()").contains("no partner"));
    }
}
