//! The nodes that are only YAML and have no relation: exposures, groups and the semantic layer.

use super::Declarer;
use super::entries::Entry;
use crate::jinja::{Fields, Template, Value, record};
use crate::manifest::{Node, Resource, semantic};

impl Declarer<'_> {
    pub(super) fn definitions(&self) -> Vec<Node> {
        let mut nodes = vec![];
        for entry in self.section(self.package, "exposures") {
            let mut calls = entry.value.texts("depends_on");
            calls.retain(|call| semantic::metric_called(call).is_none());
            let resource = Resource::Exposure(template_of(&calls, &entry));
            nodes.push(self.definition(&entry, resource));
        }
        for entry in self.section(self.package, "groups") {
            nodes.push(self.definition(&entry, Resource::Group));
        }
        for entry in self.section(self.package, "semantic_models") {
            let template = template_of(&entry.value.texts("model"), &entry);
            nodes.push(self.definition(&entry, Resource::SemanticModel(template)));
            for metric in metrics_of_measures(&entry) {
                nodes.push(self.definition(&metric, Resource::Metric));
            }
        }
        for entry in self.section(self.package, "metrics") {
            nodes.push(self.definition(&entry, Resource::Metric));
        }
        for entry in self.section(self.package, "saved_queries") {
            nodes.push(self.definition(&entry, Resource::SavedQuery));
        }
        nodes
    }

    fn definition(&self, entry: &Entry, resource: Resource) -> Node {
        let mut errors = vec![];
        let properties = self.rendered(&entry.value, &entry.place, &mut errors);
        let name = properties.text("name").unwrap_or_default();

        let mut node = self.node(&name, resource, entry.file, entry.place.clone(), "");
        node.settings.note_entry(&properties, &entry.place);
        node.properties = properties;
        node.properties_place = Some(entry.place.clone());
        node.errors = errors;
        node
    }
}

/// A template that makes these calls of `ref` and `source`, from which a node gets its parents.
fn template_of(calls: &[String], entry: &Entry) -> Template {
    let mut source = String::new();
    for call in calls {
        source += &format!("{{{{ {call} }}}}");
    }
    Template::detached(source, entry.place.clone())
}

/// A measure with `create_metric` stands for a simple metric of the same name.
fn metrics_of_measures<'a>(semantic_model: &Entry<'a>) -> Vec<Entry<'a>> {
    let mut metrics = vec![];
    for measure in semantic_model.value.list("measures") {
        if measure.field("create_metric") != Some(true.into()) {
            continue;
        }
        let name = measure.text("name").unwrap_or_default();
        let or_name = |key| measure.field(key).unwrap_or_else(|| Value::from(&name));
        let description = measure.field("description");
        let description =
            description.unwrap_or_else(|| format!("Metric created from measure {name}").into());
        let inherited = semantic_model.value.field("config").unwrap_or_default();
        let config = record([
            ("enabled", inherited.field("enabled").unwrap_or(true.into())),
            (
                "meta",
                inherited.field("meta").unwrap_or_else(|| record([])),
            ),
        ]);

        let value = record([
            ("name", Value::from(&name)),
            ("label", or_name("label")),
            ("description", description),
            ("type", "simple".into()),
            (
                "type_params",
                record([("measure", Value::from(&name)), ("expr", or_name("expr"))]),
            ),
            ("config", config),
        ]);
        metrics.push(Entry {
            name,
            value,
            place: semantic_model.place.clone(),
            file: semantic_model.file,
        });
    }
    metrics
}
