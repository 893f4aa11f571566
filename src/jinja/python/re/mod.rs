//! `modules.re`: <https://docs.python.org/3/library/re.html>.

mod matches;
mod pattern;
mod syntax;

use std::sync::Arc;

use minijinja::{State, Value};

use crate::jinja::context::inspecting;
use crate::jinja::{Args, Map, Outcome, fail};
use pattern::{Call, Pattern};
use syntax::FLAGS;

/// The functions that are also methods of a pattern, each with its parameters.
const FUNCTIONS: [(&str, &[&str]); 8] = [
    ("match", SEARCHING),
    ("fullmatch", SEARCHING),
    ("search", SEARCHING),
    ("findall", SEARCHING),
    ("finditer", SEARCHING),
    ("split", &["pattern", "string", "maxsplit", "flags"]),
    ("sub", REPLACING),
    ("subn", REPLACING),
];
const SEARCHING: &[&str] = &["pattern", "string", "flags"];
const REPLACING: &[&str] = &["pattern", "repl", "string", "count", "flags"];

pub fn module() -> Value {
    let mut module = Map::new();
    for flag in FLAGS {
        module.insert(flag.short_name.into(), flag.bit.into());
        module.insert(flag.long_name.into(), flag.bit.into());
    }

    module.insert("compile".into(), inspecting("compile", compile));
    for (name, parameters) in FUNCTIONS {
        let function = inspecting(name, move |state, args| {
            let pattern = given_pattern(name, parameters, args)?;
            pattern.apply(state, name, args, Call::Function)
        });
        module.insert(name.into(), function);
    }
    module.insert("escape".into(), inspecting("escape", escape));
    Value::from_object(module)
}

/// The first argument, which is either text or the result of `compile`. The last one is its flags.
fn given_pattern(function: &str, parameters: &[&str], args: Args) -> Outcome<Arc<Pattern>> {
    args.only(function, parameters)?;
    let flags = args.whole_or(parameters.len() - 1, "flags", 0)?;

    match args.need(0, "pattern")?.downcast_object::<Pattern>() {
        Some(_) if flags != 0 => Err(fail("a compiled pattern takes no further flags")),
        Some(compiled) => Ok(compiled),
        None => {
            let source = args.string(0, "pattern")?;
            Ok(Arc::new(Pattern { source, flags }))
        }
    }
}

fn compile(_: &mut State, args: Args) -> Outcome {
    let pattern = given_pattern("compile", &["pattern", "flags"], args)?;
    // As in Python, an invalid pattern fails here, and not where it is used.
    pattern.compile_for("search", "")?;
    Ok(Value::from_dyn_object(pattern))
}

fn escape(_: &mut State, args: Args) -> Outcome {
    Ok(syntax::escape(&args.string(0, "pattern")?).into())
}
