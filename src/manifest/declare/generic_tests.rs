//! A node for each generic test in a YAML entry.
//!
//! <https://docs.getdbt.com/reference/resource-properties/data-tests>

use std::sync::Arc;

use minijinja::value::ValueKind;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::test_names::{shortened, spelt_out, stem_of_name};
use super::{Declarer, Described, file_name, shapes};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::jinja::{Fields, Map, RefCall, Value};
use crate::machine::ITEMS_PER_TASK;
use crate::manifest::provenance::TestProvenance;
use crate::manifest::settings::{Layer, Written};
use crate::manifest::{GenericTest, Kind, Node, Resource, Subject};
use crate::project::{File, Flags};

/// Config that may stand among a test's arguments.
const CONFIG_KEYS: [&str; 14] = [
    "severity",
    "tags",
    "enabled",
    "where",
    "limit",
    "warn_if",
    "error_if",
    "fail_calc",
    "store_failures",
    "store_failures_as",
    "meta",
    "database",
    "schema",
    "alias",
];

const TEST_KEYS: [&str; 2] = ["tests", "data_tests"];

/// The entry that lists a test.
struct Owner<'a> {
    /// The node that is tested.
    node: &'a Node,
    file: &'a File,
}

/// An item of a list of tests, taken apart.
struct Call {
    /// The generic test's name, with its namespace if it has one.
    test: String,
    custom_name: Option<String>,
    /// The arguments that stand beside `arguments`, in the older way, and the column's name.
    arguments: Map,
    /// Those under `arguments`, which win.
    nested_arguments: Map,
    /// Not yet rendered. A key may come more than once.
    config: Layer,
    /// The item, which messages show by the test's name.
    place: Location,
    /// Its keys: those below the test's name, or those beside `test_name`.
    body: Written,
    description: Option<String>,
    /// The column whose entry lists it.
    column: Option<String>,
    /// The tags of that column, and of the source.
    inherited_tags: Vec<Value>,
}

impl Declarer<'_> {
    /// A list for each entry.
    pub(super) fn generic_tests(&self, nodes: &[Node], described: &[Described]) -> Vec<Vec<Node>> {
        let mut tests: Vec<Vec<Node>> = described
            .par_iter()
            .with_max_len(ITEMS_PER_TASK)
            .map(|entry| self.tests_of(&nodes[entry.at], entry))
            .collect();
        make_script_paths_distinct(&mut tests);
        tests
    }

    /// The tests of the node as a whole, and then those of each of its columns.
    fn tests_of(&self, node: &Node, described: &Described) -> Vec<Node> {
        let Some(place) = &node.properties_place else {
            return vec![];
        };
        let owner = Owner {
            node,
            file: described.file,
        };
        let version = described.version.as_ref();

        // A version's own list of tests replaces the model's.
        let has_tests =
            |item: &&Written| TEST_KEYS.iter().any(|key| item.value.field(key).is_some());
        let listed_at = version.filter(has_tests).map_or(place, |item| &item.place);
        let mut tests = vec![];
        for call in self.calls_in(&node.properties, listed_at, &owner) {
            tests.push(self.test_node(call, &owner));
        }

        let columns_place = place.key("columns");
        for (number, column) in node.properties.list("columns").iter().enumerate() {
            let place = match version {
                Some(item) => place_in_version(column, item, &columns_place),
                None => columns_place.item(number),
            };
            for mut call in self.calls_in(column, &place, &owner) {
                self.add_column(&mut call, column, node);
                tests.push(self.test_node(call, &owner));
            }
        }
        tests
    }

    fn calls_in(&self, entry: &Value, place: &Location, owner: &Owner) -> Vec<Call> {
        let mut calls = vec![];
        for key in TEST_KEYS {
            // Anything but a list has been refused with the entry.
            let Some(list) = entry
                .field(key)
                .filter(|list| list.kind() == ValueKind::Seq)
            else {
                continue;
            };
            let place = place.key(key);
            for (number, item) in list.items().iter().enumerate() {
                let call = Call::read(item, place.item(number), owner, &self.project.flags);
                calls.extend(self.diagnostics.keep(call));
            }
        }
        calls
    }

    /// A column's test gets the column's name as an argument, and the column's tags.
    fn add_column(&self, call: &mut Call, column: &Value, tested: &Node) {
        let Some(mut name) = column.text("name") else {
            return;
        };
        let quote = column
            .field("quote")
            .or_else(|| tested.properties.field("quoting")?.field("column"));
        if quote.is_some_and(|quote| quote.is_true()) {
            name = self.project.profile.dialect.syntax().quoted(&name);
        }
        call.arguments
            .insert("column_name".into(), name.as_str().into());
        call.column = Some(name);

        for holder in [column, &column.field("config").unwrap_or_default()] {
            call.inherited_tags.extend(holder.list("tags"));
        }
    }

    fn test_node(&self, mut call: Call, owner: &Owner) -> Node {
        // As in dbt, the tags in a source's `config` do not reach its tests.
        if owner.node.kind() == Kind::Source {
            for entry in [&owner.node.provenance.source, &owner.node.properties] {
                call.inherited_tags.extend(entry.list("tags"));
            }
        }

        let (namespace, test) = match call.test.split_once('.') {
            Some((namespace, test)) => (Some(namespace.to_owned()), test.to_owned()),
            None => (None, call.test),
        };
        call.arguments.extend(call.nested_arguments);
        let test = GenericTest {
            namespace,
            test,
            arguments: call.arguments,
            subject: subject_of(owner.node),
        };

        let stem = stem_of_name(&test);
        let name = call
            .custom_name
            .unwrap_or_else(|| format!("{stem}_{}", spelt_out(&test.arguments)));
        let alias = shortened(&name, &stem);
        let script_name = file_name(alias.as_ref().unwrap_or(&name));
        let script = format!("{}/{script_name}", owner.file.path);

        let test = Arc::new(test);
        let resource = Resource::GenericTest(test.clone());
        let mut node = self.node(&name, resource, owner.file, call.place, &script);
        node.settings.note_entry(&call.body.value, &call.body.place);

        let mut config = self.rendered_config(call.config, &call.body.place, &mut node.errors);
        if let Some(alias) = &alias
            && !config.iter().any(|(key, _)| key.as_str() == Some("alias"))
        {
            config.push(("alias".into(), alias.into()));
        }
        node.settings.apply(config.iter().cloned());
        if !call.inherited_tags.is_empty() {
            node.settings
                .apply([("tags".into(), call.inherited_tags.clone().into())]);
        }

        node.provenance.test = Some(Arc::new(TestProvenance {
            declared: test,
            column: call.column,
            file_key: file_key(owner.node),
            short_name: alias,
            description: call.description,
            config,
            inherited_tags: call.inherited_tags,
        }));
        node
    }

    /// In dbt's order, which has its own keys first.
    fn rendered_config(
        &self,
        mut config: Layer,
        place: &Location,
        errors: &mut Vec<Diagnostic>,
    ) -> Layer {
        for (key, value) in &mut config {
            match self
                .render
                .settings(value, &place.find(&key.to_string()), &[])
            {
                Ok(rendered) => *value = rendered,
                Err(error) => {
                    errors.push(error);
                    return vec![];
                }
            }
        }

        // As in dbt, a key that is none is not set, so the project's value for it holds.
        config.retain(|(_, value)| !value.is_none());
        config.sort_by_key(|(key, _)| {
            let position = CONFIG_KEYS.iter().position(|own| key.as_str() == Some(own));
            position.unwrap_or(CONFIG_KEYS.len())
        });
        config
    }
}

/// The section and the name of the entry that describes a node.
fn file_key(node: &Node) -> String {
    match &node.resource {
        Resource::Source(source) => format!("sources.{source}"),
        _ => format!("{}s.{}", node.kind().name(), node.name),
    }
}

impl Call {
    fn read(item: &Value, place: Location, owner: &Owner, flags: &Flags) -> Result<Self> {
        let (test, body) = name_and_body(item, &place, owner)?;
        let body_place = place.key(&test);
        for key in ["config", "arguments"] {
            shapes::check_mapping(&body, key, &body_place)?;
        }

        let mut call = Self {
            test,
            custom_name: body.text("name"),
            arguments: Map::new(),
            nested_arguments: Map::new(),
            config: vec![],
            place,
            body: Written {
                value: body.clone(),
                place: body_place,
            },
            description: body.text("description"),
            column: None,
            inherited_tags: vec![],
        };

        for (key, value) in body.entries() {
            match key.as_str().unwrap_or_default() {
                "test_name" | "name" | "description" => {}
                "arguments" if flags.tests_nest_arguments => call.add_nested(&value),
                "arguments" if value.is_none() => {}
                // Without the flag, `arguments` is an argument like any other.
                _ => sort_in(key, value, &mut call.config, &mut call.arguments),
            }
        }
        Ok(call)
    }

    /// As in dbt, `name` and `description` are the test's own even under `arguments`.
    fn add_nested(&mut self, arguments: &Value) {
        for (key, value) in arguments.entries() {
            match key.as_str().unwrap_or_default() {
                "name" => self.custom_name = arguments.text("name"),
                "description" => self.description = arguments.text("description"),
                _ => sort_in(key, value, &mut self.config, &mut self.nested_arguments),
            }
        }
    }
}

/// Adds a key of a test to its config or to its arguments, whichever dbt takes it for.
fn sort_in(key: Value, value: Value, config: &mut Layer, arguments: &mut Map) {
    match key.as_str().unwrap_or_default() {
        "config" => config.extend(value.entries()),
        name if CONFIG_KEYS.contains(&name) => config.push((key, value)),
        _ => {
            arguments.insert(key, value);
        }
    }
}

/// An item is a name, a mapping with `test_name`, or a mapping from one name to the rest.
fn name_and_body(item: &Value, place: &Location, owner: &Owner) -> Result<(String, Value)> {
    if let Some(name) = item.as_str() {
        return Ok((name.to_owned(), Value::UNDEFINED));
    }
    if let Some(name) = item.text("test_name") {
        return Ok((name, item.clone()));
    }
    let entries = item.entries();
    if let [(name, body)] = &entries[..]
        && matches!(body.kind(), ValueKind::Map | ValueKind::None)
    {
        return Ok((name.to_string(), body.clone()));
    }

    let error = Diagnostic::error(format!(
        "a test of `{}` must be a name, or one name with its arguments indented below it",
        owner.node.name
    ));
    Err(error.at(place.clone()))
}

/// A version's column is among its own, or else among those of the model, which are at `inherited`.
fn place_in_version(column: &Value, version: &Written, inherited: &Location) -> Location {
    let name = column.text("name");
    let own = version.value.list("columns");
    match own.iter().position(|other| other.text("name") == name) {
        Some(number) => version.place.key("columns").item(number),
        None => inherited.named(&name.unwrap_or_default()),
    }
}

/// The call of `ref` or `source` that names this node.
fn subject_of(node: &Node) -> Subject {
    if let Resource::Source(source) = &node.resource {
        return Subject::Source(source.clone(), node.name.clone());
    }
    Subject::Ref(RefCall {
        package: None,
        name: node.name.clone(),
        version: node.version.as_ref().map(|it| it.number.to_string()),
    })
}

/// Tests that differ only in their config have one name, but each needs a file. Letter case does
/// not count, since it does not on some file systems.
fn make_script_paths_distinct(tests: &mut [Vec<Node>]) {
    let mut counts = FxHashMap::<String, usize>::default();
    for test in tests.iter_mut().flatten() {
        let count = counts.entry(test.script_path.to_lowercase()).or_default();
        *count += 1;
        if *count > 1
            && let Some(stem) = test.script_path.strip_suffix(".sql")
        {
            test.script_path = format!("{stem}.{count}.sql");
        }
    }
}
