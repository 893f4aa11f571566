//! The template that a thread has compiled last, which is often the next that it renders: a model is
//! rendered once for each of its branches.
//!
//! A compiled template takes over 10 KiB, so keeping one for each node would cost more than it saves.

use std::cell::Cell;

use minijinja::machinery::{eval, get_compiled_template, make_string_output};
use minijinja::{AutoEscape, Environment, Value};

use super::Outcome;

/// The template's name, by which an error tells it from a macro.
const NAME: &str = "";

thread_local! {
    /// Only an environment can own a template along with its source. This one has nothing else.
    static LATEST: Cell<Option<Environment<'static>>> = const { Cell::new(None) };
}

/// Renders `source` with the filters and the settings of `environment`.
pub(super) fn render(environment: &Environment, source: &str, names: Value) -> Outcome<String> {
    let mut holder = LATEST.take().unwrap_or_else(Environment::empty);
    let is_held = holder
        .get_template(NAME)
        .is_ok_and(|it| it.source() == source);
    if !is_held {
        holder.set_syntax(environment.syntax().clone());
        holder.add_template_owned(NAME, source.to_owned())?;
    }

    let text = render_held(&holder, environment, names);
    LATEST.set(Some(holder));
    text
}

fn render_held(holder: &Environment, environment: &Environment, names: Value) -> Outcome<String> {
    let template = holder.get_template(NAME)?;
    let compiled = get_compiled_template(&template);

    let mut text = String::with_capacity(compiled.buffer_size_hint);
    eval(
        environment,
        &compiled.instructions,
        names,
        &compiled.blocks,
        &mut make_string_output(&mut text),
        AutoEscape::None,
    )?;
    Ok(text)
}

#[cfg(test)]
mod tests {
    use minijinja::context;

    use super::*;

    #[test]
    fn each_render_has_its_own_source_and_names() {
        let environment = Environment::new();
        let text = |source, a: i32| render(&environment, source, context! { a }).ok();

        assert_eq!(text("{{ a }}", 1).unwrap(), "1");
        assert_eq!(text("{{ a }}", 2).unwrap(), "2");
        assert_eq!(text("{{ a", 3), None);
        assert_eq!(text("{{ a }}!", 4).unwrap(), "4!");
    }
}
