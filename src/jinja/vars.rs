//! The values that `var` can find, and which of them wins.

use minijinja::value::ValueKind;
use rustc_hash::FxHashMap;

use super::{Fields, Value};

/// The variables of a run, in order of precedence.
///
/// See <https://docs.getdbt.com/docs/build/project-variables#variable-precedence>.
#[derive(Debug, Default, Clone)]
pub struct Vars {
    pub command_line: Value,
    /// The `vars` of the root project.
    pub root: Value,
    /// The `vars` of each package.
    pub packages: FxHashMap<String, Value>,
}

impl Vars {
    /// The dicts in which a node of `package` looks for a variable, in order. In each project,
    /// what stands under the package's name comes before the rest.
    fn layers(&self, package: &str) -> [Value; 5] {
        let own = self.packages.get(package).cloned().unwrap_or_default();
        [
            self.command_line.clone(),
            self.root.field(package).unwrap_or_default(),
            self.root.clone(),
            own.field(package).unwrap_or_default(),
            own,
        ]
    }

    /// A variable that is set to `None` is found, and hides those of later layers.
    pub(super) fn get(&self, package: &str, name: &str) -> Option<Value> {
        self.layers(package)
            .iter()
            .filter(|layer| layer.kind() == ValueKind::Map)
            .find_map(|layer| layer.as_object()?.get_value_by_str(name))
    }

    pub(super) fn names(&self, package: &str) -> impl Iterator<Item = String> {
        self.layers(package)
            .into_iter()
            .flat_map(|layer| layer.entries())
            .map(|(name, _)| name.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::SourceFile;
    use crate::jinja::{none, yaml};

    fn dict(text: &str) -> Value {
        yaml::read(&SourceFile::new("vars", text)).unwrap()
    }

    #[test]
    fn the_first_layer_that_has_a_variable_wins() {
        let vars = Vars {
            command_line: dict("{a: 1}"),
            root: dict("{a: 3, b: 3, c: null, shop: {a: 2, b: 2}}"),
            packages: FxHashMap::from_iter([("shop".into(), dict("{c: 4, d: 4}"))]),
        };

        assert_eq!(vars.get("shop", "a"), Some(1.into()));
        assert_eq!(vars.get("shop", "b"), Some(2.into()));
        assert_eq!(vars.get("shop", "c"), Some(none()));
        assert_eq!(vars.get("shop", "d"), Some(4.into()));
        assert_eq!(vars.get("other", "b"), Some(3.into()));
        assert_eq!(vars.get("other", "d"), None);
    }
}
