//! The edges of the semantic layer. Nothing of it is built, but selectors reach models through it.
//!
//! <https://docs.getdbt.com/docs/build/build-metrics-intro>

use rustc_hash::FxHashMap;

use super::index::Index;
use super::{Kind, Node, NodeId};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::jinja::{Fields, Value};

/// What a metric, a saved query or an exposure reads from the semantic layer.
#[derive(Debug, PartialEq)]
pub(super) struct Input {
    /// A measure stands for the semantic model that has it.
    noun: &'static str,
    package: Option<String>,
    name: String,
}

const MEASURE: &str = "measure";
const METRIC: &str = "metric";

/// Gives each node the metrics and semantic models that it reads as parents.
pub(super) fn link(nodes: &mut [Node], index: &Index, diagnostics: &Diagnostics) {
    let providers = providers(nodes);

    for at in 0..nodes.len() {
        if !nodes[at].enabled {
            continue;
        }
        for input in inputs(&nodes[at]) {
            let namesakes = providers.get(&(input.noun, input.name.clone()));
            let candidates = namesakes.into_iter().flatten();
            let candidates = candidates.map(|&id| (&*nodes[id.0].package, id));
            let found = index.nearest(candidates, input.package.as_deref(), &nodes[at].package);

            let node = &mut nodes[at];
            match found {
                Some(parent) if node.parents.contains(&parent) => {}
                Some(parent) => node.parents.push(parent),
                None => diagnostics.push(missing(&input, node)),
            }
        }
    }
}

/// No script depends on it, so it is only a warning.
fn missing(input: &Input, reader: &Node) -> Diagnostic {
    let Input { noun, name, .. } = input;
    let outcome = format!("so selectors reach no model from `{}` by it", reader.name);
    Diagnostic::warning(format!("there is no enabled {noun} named `{name}`"))
        .at(reader.place.find(name))
        .note(outcome, None)
}

/// The enabled nodes that provide each metric and each measure.
fn providers(nodes: &[Node]) -> FxHashMap<(&'static str, String), Vec<NodeId>> {
    let mut providers = FxHashMap::<_, Vec<NodeId>>::default();
    for (at, node) in nodes.iter().enumerate() {
        let mut provide = |noun, name| providers.entry((noun, name)).or_default().push(NodeId(at));
        match node.kind() {
            Kind::Metric if node.enabled => provide(METRIC, node.name.clone()),
            Kind::SemanticModel if node.enabled => {
                for measure in node.properties.list("measures") {
                    provide(MEASURE, name_of(&measure));
                }
            }
            _ => {}
        }
    }
    providers
}

fn inputs(node: &Node) -> Vec<Input> {
    let entry = &node.properties;
    match node.kind() {
        Kind::Exposure => {
            let calls = entry.texts("depends_on");
            calls
                .iter()
                .filter_map(|call| metric_called(call))
                .collect()
        }
        Kind::SavedQuery => {
            let query = entry.field("query_params").unwrap_or_default();
            named_under(&query, &["metrics"], METRIC)
        }
        Kind::Metric => {
            let parameters = entry.field("type_params").unwrap_or_default();
            let conversion = parameters
                .field("conversion_type_params")
                .unwrap_or_default();

            let mut inputs = named_under(&parameters, &["measure"], MEASURE);
            inputs.extend(named_under(
                &conversion,
                &["base_measure", "conversion_measure"],
                MEASURE,
            ));
            inputs.extend(named_under(
                &parameters,
                &["metrics", "numerator", "denominator"],
                METRIC,
            ));
            inputs
        }
        _ => vec![],
    }
}

fn named_under(mapping: &Value, keys: &[&str], noun: &'static str) -> Vec<Input> {
    let mut inputs = vec![];
    for item in keys.iter().flat_map(|key| mapping.list(key)) {
        inputs.push(Input {
            noun,
            package: None,
            name: name_of(&item),
        });
    }
    inputs
}

/// An input is written as its name, or as a mapping with a `name`.
fn name_of(item: &Value) -> String {
    item.text("name").unwrap_or_else(|| item.to_string())
}

/// The metric in `metric('name')` or `metric('package', 'name')`.
pub(super) fn metric_called(call: &str) -> Option<Input> {
    let after_name = call.trim().strip_prefix(METRIC)?.trim_start();
    let arguments = after_name.strip_prefix('(')?.strip_suffix(')')?;
    let unquoted = |text: &str| text.trim().trim_matches(['\'', '"']).to_owned();

    let mut names = arguments.rsplit(',').map(unquoted);
    Some(Input {
        noun: METRIC,
        name: names.next()?,
        package: names.next(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_metric_is_called_with_or_without_its_package() {
        let input = metric_called(" metric ('tools', \"sales\")").unwrap();
        assert_eq!(input.package.as_deref(), Some("tools"));
        assert_eq!(input.name, "sales");
        assert_eq!(metric_called("metric('sales')").unwrap().package, None);
        assert_eq!(metric_called("ref('metric(s)')"), None);
    }
}
