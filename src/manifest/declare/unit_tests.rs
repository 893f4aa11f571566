//! A node for each unit test, or for each version of the model that it tests.

use rustc_hash::FxHashMap;

use super::entries::Entry;
use super::{Declarer, file_name, nest_under};
use crate::jinja::{Fields, RefCall};
use crate::manifest::{Node, Resource};

impl Declarer<'_> {
    /// `nodes` has the package's models.
    pub(super) fn unit_tests(&self, nodes: &[Node]) -> Vec<Node> {
        let mut versions = FxHashMap::<&str, Vec<String>>::default();
        for node in nodes {
            if let Some(version) = &node.version {
                let numbers = versions.entry(&node.name).or_default();
                numbers.push(version.number.to_string());
            }
        }

        let mut tests = vec![];
        for entry in self.section(self.package, "unit_tests") {
            let model = entry.value.text("model").unwrap_or_default();
            let Some(numbers) = versions.get(model.as_str()) else {
                tests.push(self.unit_test(&entry, &model, None));
                continue;
            };
            for number in tested_versions(&entry, numbers) {
                tests.push(self.unit_test(&entry, &model, Some(number)));
            }
        }
        tests
    }

    fn unit_test(&self, entry: &Entry, model: &str, version: Option<String>) -> Node {
        let name = match &version {
            Some(number) => format!("{}_v{number}", entry.name),
            None => entry.name.clone(),
        };
        let script = format!(
            "{}/{}.{}",
            entry.file.path,
            file_name(model),
            file_name(&name)
        );
        let resource = Resource::UnitTest(RefCall {
            package: None,
            name: model.to_owned(),
            version,
        });

        let mut node = self.node(&name, resource, entry.file, entry.place.clone(), &script);
        nest_under(&mut node, model);
        node.properties = self.rendered(&entry.value, &entry.place, &mut node.errors);
        node.settings.note_entry(&node.properties, &entry.place);
        node
    }
}

/// All of the model's versions, unless the entry includes or excludes some.
fn tested_versions(entry: &Entry, all: &[String]) -> Vec<String> {
    let rules = entry.value.field("versions").unwrap_or_default();
    let mut tested = rules.texts("include");
    if tested.is_empty() {
        tested = all.to_vec();
    }

    let excluded = rules.texts("exclude");
    tested.retain(|number| !excluded.contains(number));
    tested
}
