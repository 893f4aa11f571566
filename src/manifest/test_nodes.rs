//! A node for each generic test in a YAML entry, named as dbt names it.

use minijinja::value::ValueKind;

use super::declare::{Declarer, file_name};
use super::{GenericTest, Node, Resource, Subject};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::jinja::{Fields, Map, RefCall, Value, python};
use crate::project::File;
use crate::sql::digest;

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

pub(super) fn of(declarer: &Declarer, subject: &Node, file: &File) -> Vec<Node> {
    let Some(place) = &subject.properties_place else {
        return vec![];
    };
    let mut nodes = vec![];
    let columns = subject.properties.list("columns");
    for column in [None].into_iter().chain(columns.iter().map(Some)) {
        let owner = column.unwrap_or(&subject.properties);
        for test in ["tests", "data_tests"]
            .into_iter()
            .flat_map(|key| owner.list(key))
        {
            nodes.extend(
                declarer
                    .diagnostics
                    .keep(node(declarer, subject, column, &test, file, place)),
            );
        }
    }
    nodes
}

fn node(
    declarer: &Declarer,
    subject: &Node,
    column: Option<&Value>,
    test: &Value,
    file: &File,
    place: &Location,
) -> Result<Node> {
    let (full_name, body) = match (test.as_str(), test.text("test_name"), &test.entries()[..]) {
        (Some(name), ..) => (name.to_owned(), Value::UNDEFINED),
        (_, Some(name), _) => (name, test.clone()),
        (_, _, [(name, body)]) if matches!(body.kind(), ValueKind::Map | ValueKind::None) => {
            (name.to_string(), body.clone())
        }
        _ => {
            let error = Diagnostic::error(format!(
                "a test of `{}` must be a name, or one name with its arguments indented below it",
                subject.name
            ));
            return Err(error.at(test
                .entries()
                .first()
                .map_or(place.clone(), |(name, _)| place.find(&name.to_string()))));
        }
    };
    let (mut config, mut arguments) = (vec![], Map::new());
    for (key, value) in body.entries().into_iter().chain(body.dict("arguments")) {
        match key.as_str().unwrap_or_default() {
            "test_name" | "name" | "description" | "arguments"
                if body
                    .field("arguments")
                    .is_none_or(|given| given.field(&key.to_string()).is_none()) => {}
            "config" => config.extend(value.entries()),
            name if CONFIG_KEYS.contains(&name) => config.push((key, value)),
            _ => drop(arguments.insert(key, value)),
        }
    }
    if let Some((column, name)) = column.and_then(|column| Some((column, column.text("name")?))) {
        let quoted = column
            .field("quote")
            .or_else(|| subject.properties.field("quoting")?.field("column"))
            .is_some_and(|quote| quote.is_true());
        arguments.insert(
            "column_name".into(),
            if quoted {
                declarer.syntax.quoted(&name)
            } else {
                name
            }
            .into(),
        );
        config.extend(
            [
                column.field("tags"),
                column
                    .field("config")
                    .and_then(|config| config.field("tags")),
            ]
            .into_iter()
            .flatten()
            .map(|tags| ("tags".into(), tags)),
        );
    }

    if matches!(subject.resource, Resource::Source(_)) {
        config.extend(
            subject
                .settings
                .get("tags")
                .map(|tags| ("tags".into(), tags.clone())),
        );
    }

    let (namespace, test) = full_name
        .split_once('.')
        .map_or((None, full_name.as_str()), |(namespace, test)| {
            (Some(namespace.to_owned()), test)
        });
    let (prefix, target, reference) = match (&subject.resource, &subject.version) {
        (Resource::Source(source), _) => (
            "source_",
            format!("{source}_{}", subject.name),
            Subject::Source(source.clone(), subject.name.clone()),
        ),
        (_, version) => {
            let version = version.as_ref().map(|(number, _)| number.to_string());
            let target = version.iter().fold(subject.name.clone(), |name, number| {
                format!("{name}_v{number}")
            });
            (
                "",
                target,
                Subject::Ref(RefCall {
                    package: None,
                    name: subject.name.clone(),
                    version,
                }),
            )
        }
    };
    let stem = format!(
        "{}{prefix}{test}_{target}",
        namespace
            .as_ref()
            .map_or(String::new(), |namespace| format!("{namespace}_"))
    );
    let name = body
        .text("name")
        .unwrap_or_else(|| format!("{stem}_{}", spelt_out(&arguments)));
    let short = if name.len() < 64 {
        name.clone()
    } else {
        format!(
            "{}_{}",
            &stem[..stem.floor_char_boundary(30)],
            digest(&name)
        )
    };

    let resource = Resource::GenericTest(Box::new(GenericTest {
        namespace,
        test: test.to_owned(),
        arguments,
        subject: reference,
    }));
    let mut node = declarer.node(
        &name,
        resource,
        file,
        place.clone(),
        &format!("{}/{}", file.path, file_name(&short)),
    );
    node.settings
        .apply((short != name).then(|| ("alias".into(), short.into())));
    match declarer.render.settings(
        &Value::from_object(
            config
                .iter()
                .enumerate()
                .map(|(at, (_, value))| (at.into(), value.clone()))
                .collect::<Map>(),
        ),
        place,
        &[],
    ) {
        Ok(rendered) => node.settings.apply(
            config
                .into_iter()
                .zip(rendered.entries())
                .map(|((key, _), (_, value))| (key, value)),
        ),
        Err(error) => node.errors.push(error),
    }
    Ok(node)
}

/// The values of the arguments, in the order of their names, as one identifier.
fn spelt_out(arguments: &Map) -> String {
    let mut sorted: Vec<_> = arguments
        .iter()
        .filter(|(name, _)| name.as_str() != Some("model"))
        .collect();
    sorted.sort();
    let parts = sorted
        .into_iter()
        .flat_map(|(_, value)| match value.kind() {
            ValueKind::Map => value
                .entries()
                .into_iter()
                .map(|(_, value)| value)
                .collect(),
            ValueKind::Seq => value.items(),
            _ => vec![value.clone()],
        });
    let identifier = |value: Value| {
        let (mut text, mut in_gap) = (String::new(), false);
        for c in python::text(&value).unwrap_or_default().chars() {
            let kept = c.is_ascii_alphanumeric() || c == '_';
            text.extend(if kept {
                Some(c)
            } else {
                (!in_gap).then_some('_')
            });
            in_gap = !kept;
        }
        text
    };
    parts.map(identifier).collect::<Vec<_>>().join("__")
}

/// Tests that differ only in their config have one name, and each needs a file.
pub(super) fn with_distinct_paths(mut tests: Vec<Node>) -> Vec<Node> {
    let mut seen = rustc_hash::FxHashMap::default();
    for test in &mut tests {
        let count = seen
            .entry(test.script_path.to_lowercase())
            .and_modify(|count| *count += 1)
            .or_insert(1usize);
        if *count > 1 {
            test.script_path
                .insert_str(test.script_path.len() - ".sql".len(), &format!(".{count}"));
        }
    }
    tests
}
