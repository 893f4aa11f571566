//! `modules.re`: <https://docs.python.org/3/library/re.html>.

mod matches;
mod pattern;
mod syntax;

use std::sync::Arc;

use minijinja::{State, Value};

use crate::jinja::context::inspecting;
use crate::jinja::{Args, Map, Outcome};
use pattern::Pattern;
use syntax::FLAGS;

/// The functions that are also methods of a pattern, each with the position of its `flags`.
const FUNCTIONS: [(&str, usize); 8] = [
    ("match", 2),
    ("fullmatch", 2),
    ("search", 2),
    ("findall", 2),
    ("finditer", 2),
    ("split", 3),
    ("sub", 4),
    ("subn", 4),
];

pub fn module() -> Value {
    let mut module = Map::new();
    for flag in FLAGS {
        module.insert(flag.short_name.into(), flag.bit.into());
        module.insert(flag.long_name.into(), flag.bit.into());
    }

    module.insert("compile".into(), inspecting(compile));
    for (name, flags_position) in FUNCTIONS {
        let function = inspecting(move |state, args| {
            let pattern = given_pattern(args, flags_position)?;
            pattern.apply(state, name, args, 1)
        });
        module.insert(name.into(), function);
    }
    module.insert("escape".into(), inspecting(escape));
    Value::from_object(module)
}

/// The first argument, which is either text or the result of `compile`.
fn given_pattern(args: Args, flags_position: usize) -> Outcome<Arc<Pattern>> {
    let given = args.need(0, "pattern")?;
    if let Some(compiled) = given.downcast_object::<Pattern>() {
        return Ok(compiled);
    }
    Ok(Arc::new(Pattern {
        source: args.string(0, "pattern")?,
        flags: args.whole_or(flags_position, "flags", 0)?,
    }))
}

fn compile(_: &mut State, args: Args) -> Outcome {
    let pattern = given_pattern(args, 1)?;
    pattern.compile_for("search", "")?;
    Ok(Value::from_dyn_object(pattern))
}

fn escape(_: &mut State, args: Args) -> Outcome {
    Ok(syntax::escape(&args.string(0, "pattern")?).into())
}
