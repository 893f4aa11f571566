//! Filters on figures, and on the text and the containers that hold them.

use std::sync::Arc;

use minijinja::State;
use minijinja::value::ValueKind;

use super::figure::Figure;
use super::interpreter::{holds_figures, is_open};
use super::lists::{Entry, may_give_figures};
use super::terms::marker;
use super::text::has_terms;
use crate::ir::{Operator, TermType};
use crate::jinja::{Args, Fields, Map, Outcome, Value, is_among, none, python};
use crate::live::Session;

/// These pass on whatever they get.
const PASSING: &str = "__concatenate __attribute as_text as_bool as_number as_native safe";
/// These only move the items of a list, with their conditions.
const MOVING: &str = "__looped __add list reverse";
/// These depend on which items a container has, but not on what they are.
const PICKING: &str = "__item __slice first last length count items batch is_list attr join";

/// These look into each item of a list by itself.
const OF_EACH_ITEM: &str = "select reject selectattr rejectattr map sum join";

/// What stands for a figure while the value around it is written as JSON.
const JSON_PLACEHOLDER: &str = "delsert figure ";

impl Session {
    /// `all` has the filter's input and then its arguments.
    pub(super) fn filter(
        self: &Arc<Self>,
        state: &mut State,
        name: &str,
        all: &[Value],
    ) -> Outcome {
        let input = &all[0];
        match (name, all) {
            ("__own", _) => {
                let owned = state.apply_filter(name, all)?;
                if owned.as_object().is_some() && !python::is_same(&owned, input) {
                    self.note_made(&owned);
                }
                return Ok(owned);
            }
            ("__compare" | "__link", [left, operator, right]) => {
                if name == "__link" {
                    state.apply_filter(name, &[none(), "==".into(), right.clone()])?;
                }
                return Ok(self
                    .compare(state, left, &operator.to_string(), right)?
                    .into());
            }
            ("default" | "d", [_, rest @ ..]) if !self.is_unknown(input) => {
                if Args::new(rest).flag(1, "boolean") {
                    return state
                        .apply_filter(name, &[&[self.for_condition(input)], rest].concat());
                }
                return state.apply_filter(name, all);
            }
            ("__looped", _) if Figure::of(input).is_some() => return Ok(input.clone()),
            _ if is_among(PASSING, name) => return state.apply_filter(name, all),
            _ => {}
        }

        let all: Vec<Value> = all.iter().map(|it| self.with_status_decided(it)).collect();
        let input = &all[0];
        let is_list = matches!(input.kind(), ValueKind::Seq | ValueKind::Iterable);
        if (may_give_figures(input)
            || (is_among(OF_EACH_ITEM, name) && is_list && holds_figures(input)))
            && let Some(found) = self.list_filter(state, name, &all)?
        {
            return Ok(found);
        }

        let is_container = input.as_object().is_some() && Figure::of(input).is_none();
        let is_harmless = if is_container && is_among(MOVING, name) {
            !all.iter().any(|it| Figure::of(it).is_some())
        } else if is_container && is_among(PICKING, name) {
            !all.iter().any(is_open)
        } else {
            !all.iter().any(holds_figures)
        };
        if is_harmless {
            // A filter such as `sort` may still come upon a figure, by its `attribute`.
            let count = self.state().branch.results.figure_count;
            let outcome = state.apply_filter(name, &all);
            if self.state().branch.results.figure_count == count || is_among(PICKING, name) {
                return outcome;
            }
        } else if let Some(found) = self.on_figures(state, name, &all)? {
            return Ok(found);
        }

        let operation = name.trim_start_matches('_');
        Ok(self.unknown_from(&format!("`{operation}`"), input))
    }

    /// `None`, here and below, means that a script cannot do it.
    fn on_figures(
        self: &Arc<Self>,
        state: &mut State,
        name: &str,
        all: &[Value],
    ) -> Outcome<Option<Value>> {
        let input = &all[0];
        let args = Args::new(&all[1..]);
        Ok(match (name, all) {
            ("__add", [left, right]) => self.arithmetic('+', left, right),
            ("__subtract", [left, right]) => self.arithmetic('-', left, right),
            ("__multiply", [left, right]) => self.arithmetic('*', left, right),
            ("__divide", [left, right]) => self.arithmetic('/', left, right),
            // These filters themselves report each value that they do more with than paste it.
            ("__modulo" | "format", _) if input.as_str().is_some() => {
                Some(state.apply_filter(name, all)?)
            }
            ("string", [_]) if !self.is_unknown(input) => {
                let figure = Figure::of(input).map(|it| self.terms().printed(it.term));
                Some(figure.map_or(python::text(input)?.into(), |term| self.value_of(term)))
            }
            ("tojson", _) => {
                let json = self.json(
                    input,
                    |value| state.apply_filter(name, &[&[value], &all[1..]].concat()),
                    true,
                )?;
                Some(json)
            }
            _ if all[1..].iter().any(holds_figures) || self.is_unknown(input) => None,
            _ => match (input.as_str(), Figure::of(input)) {
                (Some(text), _) => self.on_text(name, text, args)?,
                (_, Some(figure)) => self
                    .on_term(name, figure.term, args)?
                    .map(|term| self.value_of(term)),
                _ => None,
            },
        })
    }

    fn on_text(self: &Arc<Self>, name: &str, text: &str, args: Args) -> Outcome<Option<Value>> {
        let edited = match (name, args.positional) {
            ("trim", []) => return Ok(Some(self.trimmed_text(text))),
            ("upper", []) => self.edit_pieces(text, &Operator::Upper, str::to_uppercase),
            ("lower", []) => self.edit_pieces(text, &Operator::Lower, str::to_lowercase),
            ("replace", [old, new]) if old.len() == Some(1) => {
                let old = old.to_string();
                let new = new.to_string();
                let operator = Operator::Replace(old.clone(), new.clone());
                self.edit_pieces(text, &operator, |it| it.replace(&old, &new))
            }
            _ => {
                let Some(term) = self.term_of_text(text) else {
                    return Ok(None);
                };
                // What a script makes of the whole text is data, and no longer SQL.
                return Ok(self
                    .on_term(name, term, args)?
                    .map(|term| self.value_of(term)));
            }
        };
        Ok(Some(edited.into()))
    }

    fn on_term(&self, name: &str, term: usize, args: Args) -> Outcome<Option<usize>> {
        let mut terms = self.terms();
        let term_type = terms.type_of(term);
        let is_text = term_type == TermType::Text;
        Ok(Some(match (name, args.positional) {
            ("round", _) if term_type.is_number() && args.get(1, "method").is_none() => {
                let Ok(decimals) = u8::try_from(args.integer(0, "precision", 0)?) else {
                    return Ok(None);
                };
                terms.apply(Operator::Round(decimals), &[term], term_type)
            }
            ("int" | "float", _) if term_type.is_number() => {
                let wanted = if name == "int" {
                    TermType::Integer
                } else {
                    TermType::Float
                };
                let converted = terms.apply(Operator::Convert, &[term], wanted);
                let is_none = terms.apply(Operator::IsNone, &[term], TermType::Bool);
                let default = terms.integer(args.integer(0, "default", 0)?);
                terms.choose(is_none, default, converted)
            }
            ("upper", []) => terms.edited(Operator::Upper, term),
            ("lower", []) => terms.edited(Operator::Lower, term),
            ("trim", []) => terms.edited(Operator::Trim, term),
            ("replace", [old, new]) if old.len().is_some_and(|length| length > 0) => {
                terms.edited(Operator::Replace(old.to_string(), new.to_string()), term)
            }
            ("length" | "count", []) if is_text => {
                terms.apply(Operator::Length, &[term], TermType::Integer)
            }
            ("__slice", [start, end, step]) if is_text && !start.is_true() && step.is_none() => {
                let Some(length) = end.as_usize() else {
                    return Ok(None);
                };
                terms.edited(Operator::Start(length), term)
            }
            ("truncate", _) if is_text => {
                let limit = args.integer(0, "length", 255)?;
                let ending = args.optional_text(2, "end")?.unwrap_or("...".into());
                let kept = (limit.max(0) as usize).saturating_sub(ending.chars().count());
                let mut start = terms.edited(Operator::Start(kept), term);
                if !args.flag(1, "killwords") {
                    start = terms.edited(Operator::DropLastWord, start);
                }
                let ending = terms.text(&ending);
                let cut = terms.apply(Operator::Concatenate, &[start, ending], TermType::Text);

                let length = terms.apply(Operator::Length, &[term], TermType::Integer);
                let longest = terms.integer(limit.saturating_add(args.integer(3, "leeway", 5)?));
                let is_long =
                    terms.apply(Operator::Compare(">"), &[length, longest], TermType::Bool);
                terms.choose(is_long, cut, term)
            }
            _ => return Ok(None),
        }))
    }

    /// A number in a format such as `.2f`, or any figure in one that cannot be followed.
    pub(super) fn formatted(self: &Arc<Self>, figure: &Figure, format: &str) -> Value {
        let decimals = format
            .strip_prefix('.')
            .and_then(|it| it.strip_suffix('f')?.parse().ok());
        let is_number = self.terms().type_of(figure.term).is_number();
        let term = match (decimals, format) {
            (Some(decimals), _) if is_number => {
                self.terms()
                    .apply(Operator::Fixed(decimals), &[figure.term], TermType::Text)
            }
            (_, "d" | "i") if is_number => {
                self.terms()
                    .apply(Operator::Convert, &[figure.term], TermType::Integer)
            }
            _ => {
                return self
                    .unknown(&format!("the format `{format}`"))
                    .to_string()
                    .into();
            }
        };
        self.value_of(term).to_string().into()
    }

    /// A value as JSON. `write` gives that of a value without figures. `in_html` also escapes what
    /// HTML would read, as Jinja's filter does and dbt's function does not.
    pub(super) fn json(
        self: &Arc<Self>,
        value: &Value,
        write: impl FnOnce(Value) -> Outcome,
        in_html: bool,
    ) -> Outcome {
        let mut figures = vec![];
        let Some(plain) = self.with_placeholders(value, &mut figures) else {
            return Ok(self.unknown("`tojson`"));
        };

        let json = write(plain)?.to_string();
        let opening = format!("\"{JSON_PLACEHOLDER}");
        let mut parts = json.split(&opening);
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let found = part.split_once('"').and_then(|(number, rest)| {
                Some((figures.get(number.parse::<usize>().ok()?)?, rest))
            });
            let Some((&figure, rest)) = found else {
                text = text + &opening + part;
                continue;
            };

            let mut terms = self.terms();
            let mut term = terms.apply(Operator::Json, &[figure], TermType::Text);
            if in_html && terms.is_data(term) {
                for character in ['<', '>', '&', '\''] {
                    let escape = format!("\\u{:04x}", u32::from(character));
                    term = terms.edited(Operator::Replace(character.into(), escape), term);
                }
            }
            text = text + &marker(term) + rest;
        }
        Ok(text.into())
    }

    fn with_placeholders(&self, value: &Value, figures: &mut Vec<usize>) -> Option<Value> {
        if Figure::of(value).is_some() || value.as_str().is_some_and(has_terms) {
            figures.push(self.term_of(value)?);
            return Some(format!("{JSON_PLACEHOLDER}{}", figures.len() - 1).into());
        }
        if !holds_figures(value) {
            return Some(value.clone());
        }
        if Entry::is_in(value) {
            return None;
        }

        if value.kind() != ValueKind::Map {
            let items = value.items();
            return items
                .iter()
                .map(|item| self.with_placeholders(item, figures))
                .collect();
        }
        let mut entries = Map::new();
        for (key, item) in value.entries() {
            entries.insert(key, self.with_placeholders(&item, figures)?);
        }
        Some(Value::from_object(entries))
    }
}
