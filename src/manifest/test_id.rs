//! The hash that ends a generic test's unique id. It is dbt's, so that both name a test alike.

use minijinja::value::ValueKind;
use rustc_hash::FxHashSet;

use super::{GenericTest, Node, Resource, Subject};
use crate::jinja::{Fields, Map, Value, python, record};
use crate::sql::digest;

const HASH_DIGITS: usize = 10;

impl GenericTest {
    /// dbt's `test_metadata`, in which the tested node is one more argument.
    pub(super) fn metadata(&self) -> Value {
        let tested = match &self.subject {
            Subject::Source(source, table) => format!("source('{source}', '{table}')"),
            Subject::Ref(call) | Subject::Function(call) => match &call.version {
                Some(version) => format!("ref('{}', version='{version}')", call.name),
                None => format!("ref('{}')", call.name),
            },
        };
        let mut arguments = self.arguments.clone();
        let model = format!("{{{{ get_where_subquery({tested}) }}}}");
        arguments.insert("model".into(), model.into());

        record([
            ("name", self.test.as_str().into()),
            ("kwargs", Value::from_object(arguments)),
            ("namespace", self.namespace.clone().into()),
        ])
    }
}

/// Completes the id of a generic test. Other nodes have no hash.
pub(super) fn give_hash(node: &mut Node) {
    if let Resource::GenericTest(test) = &node.resource {
        node.test_hash = hash(&node.name, &test.metadata());
    }
}

fn hash(name: &str, metadata: &Value) -> String {
    let printed = python::repr(&sorted_texts(metadata)).unwrap_or_default();
    last_digits(&format!("{name}{printed}"))
}

fn last_digits(text: &str) -> String {
    let mut whole = digest(text);
    whole.split_off(whole.len() - HASH_DIGITS)
}

/// The value with its keys in order, and with each scalar as text.
fn sorted_texts(value: &Value) -> Value {
    match value.kind() {
        ValueKind::Map => {
            let entries = value.entries().into_iter();
            let mut sorted = entries
                .map(|(key, it)| (key, sorted_texts(&it)))
                .collect::<Map>();
            sorted.sort_keys();
            Value::from_object(sorted)
        }
        ValueKind::Seq => value
            .items()
            .iter()
            .map(sorted_texts)
            .collect::<Vec<_>>()
            .into(),
        ValueKind::String => value.clone(),
        _ => python::text(value).unwrap_or_default().into(),
    }
}

/// dbt refuses two enabled tests that differ only in their config. We run both, so the later one
/// is told apart by its script.
pub(super) fn make_distinct(nodes: &mut [Node]) {
    let mut seen = FxHashSet::default();
    for node in nodes {
        if matches!(node.resource, Resource::GenericTest(_))
            && node.enabled
            && !seen.insert((node.package.clone(), node.test_hash.clone()))
        {
            node.test_hash = last_digits(&node.script_path);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::manifest::{Kind, Manifest};

    fn ids(tests: &str) -> Vec<String> {
        let entry = format!("models: [{{name: orders, columns: [{{name: id, tests: {tests}}}]}}]");
        let manifest =
            Manifest::sample(&[("models/orders.sql", "select 1"), ("models/a.yml", &entry)]);
        let tests = manifest
            .nodes
            .iter()
            .filter(|it| it.enabled && it.kind() == Kind::Test);
        tests.map(super::Node::unique_id).collect()
    }

    #[test]
    fn the_first_enabled_test_of_a_name_has_dbts_id() {
        let of_dbt = "test.shop.unique_orders_id.1360ecc70e";
        assert_eq!(ids("[{unique: {enabled: false}}, unique]"), [of_dbt]);

        let twins = ids("[unique, {unique: {where: id > 1}}]");
        assert_eq!(twins[0], of_dbt);
        assert_ne!(twins[1], of_dbt);
    }
}
