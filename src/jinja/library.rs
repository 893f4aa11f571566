//! Every macro of the project, its packages and dbt, and how a name finds one.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Template;
use super::blocks::{self, Block};
use super::substitutes::Installed;
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::dialect::Substitutes;

/// The package that holds the macros which dbt supplies.
pub const BUILT_IN: &str = "dbt";

/// Packages whose `date_spine` asks the database for its length while it renders. Ours is used in
/// its place, since it leaves that to the query.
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
    /// dbt's unique id of a macro.
    pub fn id_of(package: &str, name: &str) -> String {
        format!("macro.{package}.{name}")
    }

    pub fn is_built_in(&self) -> bool {
        self.package == BUILT_IN
    }

    /// Its name without an adapter's prefix.
    pub(super) fn dispatched_name(&self) -> &str {
        self.name
            .split_once("__")
            .map_or(&self.name, |(_, rest)| rest)
    }
}

#[derive(Debug, Default)]
pub struct Library {
    macros: Vec<Arc<Macro>>,
    packages: FxHashMap<String, FxHashMap<String, Arc<Macro>>>,
    /// By the name of their package.
    substitutes: FxHashMap<&'static str, Installed>,
    root: String,
    /// The prefix of the macros written for this engine, such as `postgres__`.
    adapter: String,
    /// The project's `dispatch` setting: for a namespace, the packages to search.
    search_orders: FxHashMap<String, Vec<String>>,
    /// The names of the macros that are not built in, without their adapter's prefix.
    own_names: OnceLock<FxHashSet<String>>,
}

impl Library {
    /// A library that holds only dbt's macros, with those of one engine.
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

        let texts = [
            include_str!("macros/project.sql"),
            include_str!("macros/cross_database.sql"),
            include_str!("macros/relations.sql"),
            include_str!("macros/columns.sql"),
            include_str!("macros/dates.sql"),
            adapter_macros,
        ];
        for text in texts {
            let file = SourceFile::new("<built in>", text);
            library.add(BUILT_IN, &file, &blocks::find(&file)?)?;
        }
        Ok(library)
    }

    pub fn add_package(&mut self, package: &str) {
        self.packages.entry(package.into()).or_default();
    }

    /// Adds the macros, generic tests and materializations among the blocks of a file.
    pub fn add(&mut self, package: &str, file: &Arc<SourceFile>, blocks: &[Block]) -> Result<()> {
        for block in blocks {
            let Some(name) = self.macro_name(file, block) else {
                continue;
            };
            let added = self.define(package, &name, file, block);

            // Within one file the later definition wins, as in dbt.
            let macros = self.packages.entry(package.into()).or_default();
            if let Some(earlier) = macros.insert(name, added.clone())
                && earlier.template.place().file.path != file.path
            {
                let message = format!("the macro `{}` is defined twice", added.name);
                return Err(Diagnostic::error(message)
                    .at(added.template.place())
                    .note("first defined here", Some(earlier.template.place())));
            }
        }
        Ok(())
    }

    /// Adds a dialect's versions of a package's macros, if the project has installed that package.
    pub fn add_substitutes(&mut self, table: &'static Substitutes) -> Result<()> {
        if table.package == self.root || !self.has_package(table.package) {
            return Ok(());
        }

        let file = SourceFile::new("<built in>", table.source);
        let mut macros = FxHashMap::default();
        for block in &blocks::find(&file)? {
            let added = self.define(table.package, block.name, &file, block);
            macros.insert(added.name.clone(), added);
        }
        self.substitutes
            .insert(table.package, Installed { table, macros });
        Ok(())
    }

    fn define(
        &mut self,
        package: &str,
        name: &str,
        file: &Arc<SourceFile>,
        block: &Block,
    ) -> Arc<Macro> {
        let defined = Arc::new(Macro {
            name: name.into(),
            package: package.into(),
            template: Template::of_macro(file, block.whole.clone()),
            id: self.macros.len(),
        });
        self.macros.push(defined.clone());
        defined
    }

    /// The name of the macro that a block defines. A materialization for another engine has none.
    fn macro_name(&self, file: &SourceFile, block: &Block) -> Option<String> {
        let name = block.name;
        match block.keyword {
            "macro" => Some(name.to_owned()),
            "test" | "data_test" => Some(format!("test_{name}")),
            "materialization" => {
                let header = &file.text[block.whole.start..block.body.start];
                let prefix = match named_adapter(header) {
                    None | Some("default") => "default__",
                    Some(adapter) if format!("{adapter}__") == self.adapter => &self.adapter,
                    Some(_) => return None,
                };
                Some(format!("{prefix}materialization_{name}"))
            }
            _ => None,
        }
    }

    pub fn get(&self, package: &str, name: &str) -> Option<&Arc<Macro>> {
        match self.packages.get(package) {
            Some(macros) => macros.get(name),
            None => self.substitutes_named(package)?.macros.get(name),
        }
    }

    /// Whether it is the name by which a package's substitutes reach each other.
    pub(super) fn names_substitutes(&self, name: &str) -> bool {
        self.substitutes_named(name).is_some()
    }

    fn substitutes_named(&self, name: &str) -> Option<&Installed> {
        self.substitutes.get(name.strip_prefix("__")?)
    }

    /// The substitutes that this macro is one of.
    fn substitutes_with(&self, found: &Macro) -> Option<&Installed> {
        let installed = self.substitutes.get(found.package.as_str())?;
        let namesake = installed.macros.get(&found.name)?;
        (namesake.id == found.id).then_some(installed)
    }

    /// Fails if a node of `caller` dispatched to a substitute that does not fit the project.
    pub(super) fn check_dispatched(&self, found: &Macro, caller: &str) -> Result<()> {
        match self.substitutes_with(found) {
            Some(installed) => installed.check(found, self, caller),
            None => Ok(()),
        }
    }

    pub fn has_package(&self, package: &str) -> bool {
        self.packages.contains_key(package)
    }

    pub fn root(&self) -> &str {
        &self.root
    }

    /// The project's macro that a bare name means in a node of `package`.
    pub fn of_project(&self, package: &str, name: &str) -> Option<&Arc<Macro>> {
        match self.get(package, name) {
            None if package != self.root => self.get(&self.root, name),
            found => found,
        }
    }

    /// A package's implementation of `name` for this engine.
    pub fn implementation(&self, package: &str, name: &str) -> Option<&Arc<Macro>> {
        if name == "date_spine" && SPINE_PACKAGES.contains(&package) && self.has_package(package) {
            return self.implementation(BUILT_IN, name);
        }

        let written = self.written_implementation(package, name)?;
        let Some(installed) = self.substitutes.get(package) else {
            return Some(written);
        };
        let substitute = installed.macros.get(&format!("{}{name}", self.adapter));
        substitute.or(Some(written))
    }

    /// The implementation in the package's own files.
    pub(super) fn written_implementation(&self, package: &str, name: &str) -> Option<&Arc<Macro>> {
        let macros = self.packages.get(package)?;
        macros
            .get(&[&*self.adapter, name].concat())
            .or_else(|| macros.get(&["default__", name].concat()))
    }

    /// As [`Self::implementation`], in whichever of the project's packages has one.
    pub fn implementation_in_any_package(&self, name: &str) -> Option<&Arc<Macro>> {
        let packages = self.packages.keys().filter(|package| *package != BUILT_IN);
        let implementations = packages.filter_map(|package| self.implementation(package, name));
        // The packages are in no order, and the choice must be the same on each compile.
        implementations.min_by_key(|found| &found.package)
    }

    /// `adapter.dispatch`, as called from a node of `package`.
    ///
    /// See <https://docs.getdbt.com/reference/dbt-jinja-functions/dispatch>.
    pub fn dispatch(
        &self,
        name: &str,
        namespace: Option<&str>,
        package: &str,
    ) -> Option<&Arc<Macro>> {
        let Some(namespace) = namespace else {
            return self.dispatch_without_namespace(name, package);
        };

        if let Some(order) = self.search_orders.get(namespace) {
            let found = order
                .iter()
                .find_map(|searched| self.implementation(searched, name));
            return match found {
                None if namespace == BUILT_IN => self.implementation(BUILT_IN, name),
                found => found,
            };
        }

        // As in dbt, a namespace that is no package is as good as none.
        if !self.has_package(namespace) {
            return self.dispatch_without_namespace(name, package);
        }
        self.implementation(&self.root, name)
            .or_else(|| self.implementation(namespace, name))
    }

    fn dispatch_without_namespace(&self, name: &str, package: &str) -> Option<&Arc<Macro>> {
        [&self.adapter, "default__"].into_iter().find_map(|prefix| {
            let name = format!("{prefix}{name}");
            self.of_project(package, &name)
                .or_else(|| self.get(BUILT_IN, &name))
        })
    }

    /// The project's replacement for one of dbt's macros, as a node of `package` would reach it.
    pub fn replacement(&self, package: &str, name: &str) -> Option<&Arc<Macro>> {
        // Each node asks about dozens of names, and nearly always in vain.
        if !self.own_names().contains(name) {
            return None;
        }
        if let Some(found) = self.of_project(package, name) {
            return Some(found);
        }
        self.dispatch(name, Some(BUILT_IN), package)
            .filter(|found| !found.is_built_in())
    }

    fn own_names(&self) -> &FxHashSet<String> {
        self.own_names.get_or_init(|| {
            let own = self.macros.iter().filter(|found| !found.is_built_in());
            own.map(|found| found.dispatched_name().to_owned())
                .collect()
        })
    }

    /// The macro whose template has this name in the environment.
    pub(super) fn by_id(&self, id: &str) -> Option<&Arc<Macro>> {
        self.macros.get(id.parse::<usize>().ok()?)
    }

    /// The names to suggest for a misspelt one.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.macros
            .iter()
            .filter(|found| self.substitutes_with(found).is_none())
            .map(|found| found.name.trim_start_matches("default__"))
            .chain(["ref", "source", "config", "var"])
    }

    pub fn names_in(&self, package: &str) -> impl Iterator<Item = &str> {
        let macros = self.packages.get(package).into_iter().flatten();
        macros.map(|(name, _)| name.trim_start_matches("default__"))
    }
}

/// The `x` of `{% materialization name, adapter='x' %}`.
fn named_adapter(header: &str) -> Option<&str> {
    header
        .split(blocks::ends_word)
        .filter(|word| !word.is_empty())
        .skip_while(|word| *word != "adapter")
        .nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn define(library: &mut Library, package: &str, path: &str, name: &str) -> Result<()> {
        let file = SourceFile::new(path, format!("{{% macro {name}() %}}{{% endmacro %}}"));
        library.add(package, &file, &blocks::find(&file)?)
    }

    fn empty() -> Library {
        Library::new("shop", "engine", "", FxHashMap::default()).unwrap()
    }

    #[test]
    fn dispatch_prefers_the_root_project_and_then_the_engine() {
        let mut library = empty();
        define(&mut library, "tools", "a.sql", "default__f").unwrap();
        define(&mut library, "tools", "b.sql", "engine__f").unwrap();
        assert_eq!(
            library.dispatch("f", Some("tools"), "tools").unwrap().name,
            "engine__f"
        );

        define(&mut library, "shop", "c.sql", "default__f").unwrap();
        assert_eq!(
            library
                .dispatch("f", Some("tools"), "tools")
                .unwrap()
                .package,
            "shop"
        );
    }

    #[test]
    fn a_materialization_counts_unless_it_is_for_another_engine() {
        for (header, counts) in [
            ("default", true),
            ("adapter='default'", true),
            ("adapter='engine'", true),
            ("adapter='other'", false),
        ] {
            let text = format!("{{% materialization table, {header} %}}{{% endmaterialization %}}");
            let file = SourceFile::new("a.sql", text);
            let mut library = empty();
            library
                .add("shop", &file, &blocks::find(&file).unwrap())
                .unwrap();

            let found = library.implementation("shop", "materialization_table");
            assert_eq!(found.is_some(), counts, "{header}");
        }
    }

    #[test]
    fn two_files_cannot_define_one_macro() {
        let mut library = empty();
        define(&mut library, "shop", "a.sql", "f").unwrap();
        define(&mut library, "shop", "a.sql", "f").unwrap();

        let error = define(&mut library, "shop", "b.sql", "f").unwrap_err();
        assert_eq!(error.message, "the macro `f` is defined twice");
    }
}
