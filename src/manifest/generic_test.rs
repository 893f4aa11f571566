//! A use of a generic test: the macro that it calls, and with what.

use std::sync::Arc;

use super::{Node, Subject};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::jinja::{BUILT_IN, Library, Macro, Map, Render, Value};

/// The functions that an argument may call without `{{ }}` around the call.
const BARE_CALLS: [&str; 5] = ["env_var", "ref", "var", "source", "doc"];

#[derive(Debug)]
pub struct GenericTest {
    pub namespace: Option<String>,
    /// The name of its macro, without `test_`.
    pub test: String,
    /// Not yet rendered.
    pub arguments: Map,
    /// What it tests.
    pub subject: Subject,
}

impl GenericTest {
    /// Not yet rendered.
    pub fn argument(&self, name: &str) -> Option<&Value> {
        let mut arguments = self.arguments.iter();
        arguments.find_map(|(key, value)| (key.as_str() == Some(name)).then_some(value))
    }

    /// The macro that it calls.
    pub fn called<'a>(&self, library: &'a Library, node: &Node) -> Result<&'a Arc<Macro>> {
        let name = format!("test_{}", self.test);
        let found = match self.namespace.as_deref() {
            Some(namespace) if namespace != BUILT_IN => library.get(namespace, &name),
            _ => library
                .of_project(&node.package, &name)
                .or_else(|| library.dispatch(&name, Some(BUILT_IN), &node.package)),
        };

        found.ok_or_else(|| {
            let tests = library
                .names()
                .filter_map(|name| name.strip_prefix("test_"));
            Diagnostic::error(format!("there is no generic test named `{}`", self.test))
                .at(node.place.find(&self.test))
                .suggest(&self.test, tests)
        })
    }

    /// The unique id of the macro that it names, which may dispatch to another.
    pub(super) fn macro_id(&self, library: &Library, node: &Node) -> String {
        let name = format!("test_{}", self.test);
        let own = library.of_project(&node.package, &name);
        let package = own.map_or(BUILT_IN, |found| &found.package);
        Macro::id_of(self.namespace.as_deref().unwrap_or(package), &name)
    }

    /// An argument may hold Jinja, or be a bare call such as `ref('orders')`.
    pub fn rendered_arguments(&self, render: &Render, place: &Location) -> Result<Map> {
        let mut rendered = Map::new();
        for (name, value) in &self.arguments {
            let value = match name.as_str() {
                Some("column_name") => value.clone(),
                _ => render.settings(&with_braces(value), place, &[])?,
            };
            rendered.insert(name.clone(), value);
        }
        Ok(rendered)
    }
}

/// Puts each bare call into `{{ }}`, at any depth.
fn with_braces(value: &Value) -> Value {
    if let Some(text) = value.as_str()
        && is_bare_call(text)
    {
        return format!("{{{{ {text} }}}}").into();
    }
    if let Some(map) = value.downcast_object_ref::<Map>() {
        let entries = map
            .iter()
            .map(|(key, value)| (key.clone(), with_braces(value)));
        return Value::from_object(entries.collect::<Map>());
    }
    if let Some(items) = value.downcast_object_ref::<Vec<Value>>() {
        return items.iter().map(with_braces).collect::<Vec<_>>().into();
    }
    value.clone()
}

fn is_bare_call(text: &str) -> bool {
    let text = text.trim();
    let mut after_names = BARE_CALLS.iter().filter_map(|name| text.strip_prefix(name));
    text.ends_with(')') && after_names.any(|rest| rest.trim_start().starts_with('('))
}

#[cfg(test)]
mod tests {
    use super::is_bare_call;

    #[test]
    fn only_a_whole_call_of_dbts_functions_is_bare() {
        assert!(is_bare_call("ref('orders')"));
        assert!(is_bare_call(" source ('shop', 'orders') "));
        assert!(!is_bare_call("reference(id)"));
        assert!(!is_bare_call("var('a') > 1"));
    }
}
