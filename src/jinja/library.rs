//! Every macro of the project, its packages and dbt, and how a name finds one.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Template, blocks};
use crate::diagnostic::{Diagnostic, Result, SourceFile};

/// The package that holds the macros which dbt supplies.
pub const BUILT_IN: &str = "dbt";

/// Packages whose spine asks the database for its length. Ours has none to ask for.
const SPINE_PACKAGES: [&str; 2] = ["dbt_utils", "dbt_date"];

#[derive(Debug)]
pub struct Macro {
    pub name: String,
    pub package: String,
    pub template: Template,
    /// The name of its template in the environment.
    pub(super) id: usize,
}

impl Macro {
    pub fn is_built_in(&self) -> bool {
        self.package == BUILT_IN
    }
}

#[derive(Debug, Default)]
pub struct Library {
    macros: Vec<Arc<Macro>>,
    packages: FxHashMap<String, FxHashMap<String, Arc<Macro>>>,
    root: String,
    /// The prefix of the macros written for this engine, such as `postgres__`.
    adapter: String,
    search_orders: FxHashMap<String, Vec<String>>,
    /// The names of the macros that are not built in, without their adapter's prefix.
    own_names: OnceLock<FxHashSet<String>>,
}

impl Library {
    pub fn new(
        root: &str,
        adapter: &str,
        adapter_macros: &str,
        search_orders: FxHashMap<String, Vec<String>>,
    ) -> Result<Self> {
        let mut library = Self {
            root: root.into(),
            adapter: format!("{adapter}__"),
            search_orders,
            ..Self::default()
        };
        for text in [
            include_str!("macros/project.sql"),
            include_str!("macros/cross_database.sql"),
            adapter_macros,
        ] {
            let file = SourceFile::new("<built in>", text);
            library.add(BUILT_IN, &file, &blocks::find(&file)?)?;
        }
        Ok(library)
    }

    pub fn add_package(&mut self, package: &str) {
        self.packages.entry(package.into()).or_default();
    }

    pub fn add(
        &mut self,
        package: &str,
        file: &Arc<SourceFile>,
        blocks: &[blocks::Block],
    ) -> Result<()> {
        for block in blocks {
            let name = match block.keyword {
                "macro" => block.name.to_owned(),
                "test" | "data_test" => format!("test_{}", block.name),
                "materialization" => {
                    match self.materialization_name(
                        &file.text[block.whole.start..block.body.start],
                        block.name,
                    ) {
                        Some(name) => name,
                        None => continue,
                    }
                }
                _ => continue,
            };
            let template = Template::of_macro(file, block.whole.clone());
            let added = Arc::new(Macro {
                name: name.clone(),
                package: package.into(),
                template,
                id: self.macros.len(),
            });
            self.macros.push(added.clone());
            let earlier = self
                .packages
                .entry(package.into())
                .or_default()
                .insert(name, added.clone());
            // Within one file the later wins, as in dbt.
            if let Some(earlier) =
                earlier.filter(|earlier| earlier.template.place().file.path != file.path)
            {
                let error =
                    Diagnostic::error(format!("the macro `{}` is defined twice", added.name));
                return Err(error
                    .at(added.template.place())
                    .note("first defined here", Some(earlier.template.place())));
            }
        }
        Ok(())
    }

    /// `None` for a materialization of another engine.
    fn materialization_name(&self, header: &str, name: &str) -> Option<String> {
        let mut words = header
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty());
        match words
            .by_ref()
            .find(|word| *word == "adapter")
            .and_then(|_| words.next())
        {
            None => Some(format!("default__materialization_{name}")),
            Some(adapter) => (format!("{adapter}__") == self.adapter)
                .then(|| format!("{adapter}__materialization_{name}")),
        }
    }

    pub fn get(&self, package: &str, name: &str) -> Option<&Arc<Macro>> {
        self.packages.get(package)?.get(name)
    }

    pub fn has_package(&self, package: &str) -> bool {
        self.packages.contains_key(package)
    }

    pub fn root(&self) -> &str {
        &self.root
    }

    /// The project's macro that a bare name means in a node of `package`.
    pub fn of_project(&self, package: &str, name: &str) -> Option<&Arc<Macro>> {
        self.get(package, name).or_else(|| {
            if package == self.root {
                None
            } else {
                self.get(&self.root, name)
            }
        })
    }

    /// A package's implementation of `name` for this engine.
    pub fn implementation(&self, package: &str, name: &str) -> Option<&Arc<Macro>> {
        if name == "date_spine" && SPINE_PACKAGES.contains(&package) && self.has_package(package) {
            return self.implementation(BUILT_IN, name);
        }
        let macros = self.packages.get(package)?;
        macros
            .get(&format!("{}{name}", self.adapter))
            .or_else(|| macros.get(&format!("default__{name}")))
    }

    /// `adapter.dispatch`, as called from a node of `package`.
    pub fn dispatch(
        &self,
        name: &str,
        namespace: Option<&str>,
        package: &str,
    ) -> Option<&Arc<Macro>> {
        // As in dbt, a namespace that is no package is as good as none.
        let namespace = namespace.filter(|namespace| {
            self.has_package(namespace) || self.search_orders.contains_key(*namespace)
        });
        match namespace.map(|namespace| (namespace, self.search_orders.get(namespace))) {
            Some((namespace, Some(order))) => {
                let built_in = (namespace == BUILT_IN).then_some(BUILT_IN);
                order
                    .iter()
                    .map(String::as_str)
                    .chain(built_in)
                    .find_map(|package| self.implementation(package, name))
            }
            Some((namespace, None)) => [&self.root, namespace]
                .into_iter()
                .find_map(|package| self.implementation(package, name)),
            None => [&self.adapter, "default__"].into_iter().find_map(|prefix| {
                let name = format!("{prefix}{name}");
                self.of_project(package, &name)
                    .or_else(|| self.get(BUILT_IN, &name))
            }),
        }
    }

    /// The project's replacement for one of dbt's macros, as a node of `package` would reach it.
    pub fn replacement(&self, package: &str, name: &str) -> Option<&Arc<Macro>> {
        // Each node asks about dozens of names, and nearly always in vain.
        let own = self.macros.iter().filter(|it| !it.is_built_in());
        let unprefixed = |it: &Arc<Macro>| {
            it.name
                .split_once("__")
                .map_or(&*it.name, |(_, name)| name)
                .to_owned()
        };
        self.own_names
            .get_or_init(|| own.map(unprefixed).collect())
            .get(name)?;
        self.of_project(package, name).or_else(|| {
            self.dispatch(name, Some(BUILT_IN), package)
                .filter(|found| !found.is_built_in())
        })
    }

    pub(super) fn by_id(&self, id: &str) -> Option<&Arc<Macro>> {
        self.macros.get(id.parse::<usize>().ok()?)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.macros
            .iter()
            .map(|found| found.name.trim_start_matches("default__"))
            .chain(["ref", "source", "config", "var"])
    }

    pub(super) fn names_in(&self, package: &str) -> impl Iterator<Item = &str> {
        self.packages.get(package).into_iter().flat_map(|macros| {
            macros
                .keys()
                .map(|name| name.trim_start_matches("default__"))
        })
    }
}
