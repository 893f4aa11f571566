//! What each selector method matches.
//!
//! <https://docs.getdbt.com/reference/node-selection/methods>

use super::grammar::{Selector, Term};
use super::pattern::{PathPattern, Pattern};
use super::{RESOURCE_TYPES, State};
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::jinja::Fields;
use crate::manifest::{Kind, Manifest, Node, NodeId, Resource};

/// For messages.
const METHODS: [&str; 17] = [
    "fqn",
    "tag",
    "path",
    "file",
    "package",
    "source",
    "exposure",
    "unit_test",
    "config.<key>",
    "resource_type",
    "test_name",
    "test_type",
    "group",
    "access",
    "version",
    "state",
    "selector",
];

const VERSION_AGES: [&str; 4] = ["latest", "prerelease", "old", "none"];

type Matcher<'a> = Box<dyn Fn(NodeId) -> bool + 'a>;

type NodeTest<'a> = Box<dyn Fn(&Node) -> bool + 'a>;

/// Tells which nodes the term matches, before its graph operators add others.
pub(super) fn matcher<'a>(
    term: &'a Term,
    manifest: &'a Manifest,
    state: Option<&'a State>,
) -> Result<Matcher<'a>> {
    if term.method == "state" {
        return state_matcher(term, state);
    }
    let test = node_test(term, manifest.engine.globals().library.root())?;
    Ok(Box::new(move |id| test(&manifest[id])))
}

/// `root` is the name of the root project.
fn node_test<'a>(term: &'a Term, root: &'a str) -> Result<NodeTest<'a>> {
    let value = term.value.as_str();
    let by_pattern = |test: fn(&Node, &Pattern) -> bool| -> NodeTest {
        let pattern = Pattern::new(value);
        Box::new(move |node| test(node, &pattern))
    };

    Ok(match term.method.as_str() {
        "fqn" => by_pattern(has_fqn),
        "tag" => by_pattern(has_tag),
        "file" => by_pattern(has_file),
        "source" => by_pattern(is_source),
        "exposure" => by_pattern(|node, name| is_named(node, Kind::Exposure, name)),
        "unit_test" => by_pattern(|node, name| is_named(node, Kind::UnitTest, name)),
        "test_name" => by_pattern(has_test_name),
        "group" => by_pattern(is_in_group),
        "package" if value == "this" => Box::new(move |node| *node.package == *root),
        "package" => by_pattern(|node, name| name.matches(&node.package)),
        "path" => {
            let pattern = PathPattern::new(value);
            Box::new(move |node| {
                pattern.covers(&node.place.file.path) || is_described_in(node, value)
            })
        }
        "resource_type" if RESOURCE_TYPES.contains(&value) => {
            Box::new(move |node| node.kind().name() == value)
        }
        "resource_type" => return Err(unknown(term, "resource type", &RESOURCE_TYPES)),
        "test_type" => Box::new(test_type(term)?),
        "access" => Box::new(move |node| has_access(node, value)),
        "version" if VERSION_AGES.contains(&value) => {
            Box::new(move |node| node.kind() == Kind::Model && version_age(node) == value)
        }
        "version" => return Err(unknown(term, "version", &VERSION_AGES)),
        method => match method.strip_prefix("config.") {
            Some(path) => Box::new(move |node| has_setting(node, path, value)),
            None => return Err(unknown(term, "method", &METHODS)),
        },
    })
}

fn unknown(term: &Term, what: &str, allowed: &[&str]) -> Diagnostic {
    Diagnostic::fatal(format!("`{}` has no such {what}", term.written))
        .help(format!("choose from {}", listed(allowed)))
}

fn state_matcher<'a>(term: &Term, state: Option<&'a State>) -> Result<Matcher<'a>> {
    let Some(state) = state else {
        return Err(Diagnostic::fatal(
            "`state:` has nothing to compare with here",
        ));
    };
    let is_new = move |id| state.new.contains(&id);
    let is_modified = move |id| is_new(id) || state.modified.contains(&id);

    match term.value.as_str() {
        "new" => Ok(Box::new(is_new)),
        "modified" => Ok(Box::new(is_modified)),
        "old" => Ok(Box::new(move |id| !is_new(id))),
        "unmodified" => Ok(Box::new(move |id| !is_modified(id))),
        _ => Err(unknown(
            term,
            "state",
            &["new", "modified", "old", "unmodified"],
        )),
    }
}

fn test_type(term: &Term) -> Result<fn(&Node) -> bool> {
    match term.value.as_str() {
        // `schema` is the older name.
        "generic" | "schema" => Ok(|node| matches!(node.resource, Resource::GenericTest(_))),
        "singular" => Ok(|node| matches!(node.resource, Resource::SingularTest(_))),
        "data" => Ok(|node| node.kind() == Kind::Test),
        "unit" => Ok(|node| node.kind() == Kind::UnitTest),
        _ => Err(unknown(
            term,
            "test type",
            &["generic", "singular", "data", "unit"],
        )),
    }
}

/// Matches a node's name, or its fqn from the start, with or without the package.
fn has_fqn(node: &Node, pattern: &Pattern) -> bool {
    if node.kind() == Kind::Source {
        return false;
    }

    let text = pattern.text();
    if text == node.name || !text.contains('.') && pattern.matches(&node.name) {
        return true;
    }
    if let Some(version) = &node.version {
        let number = &version.number;
        if text == node.label() || text == format!("{}_v{number}", node.name) {
            return true;
        }
    }

    let without_package = node.fqn.get(1..).unwrap_or_default();
    starts_fqn(pattern, &node.fqn) || starts_fqn(pattern, without_package)
}

fn starts_fqn(pattern: &Pattern, fqn: &[String]) -> bool {
    // This spares most nodes the work of joining their fqn.
    let may_match = |first: &String| pattern.has_wildcards() || pattern.text().starts_with(first);
    if !fqn.first().is_some_and(may_match) {
        return false;
    }

    let dotted = fqn.join(".");
    let rest = dotted.strip_prefix(pattern.text());
    pattern.matches(&dotted) || rest.is_some_and(|rest| rest.starts_with('.'))
}

fn has_tag(node: &Node, pattern: &Pattern) -> bool {
    node.spec.tags.iter().any(|tag| pattern.matches(tag))
}

/// Matches the name of a node's file, with or without its extension.
fn has_file(node: &Node, pattern: &Pattern) -> bool {
    let name = node.path.rsplit('/').next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    pattern.matches(name) || pattern.matches(stem)
}

fn is_described_in(node: &Node, path: &str) -> bool {
    let entry = node.properties_place.as_ref();
    entry.is_some_and(|place| place.file.path == path)
}

/// Matches `source`, `source.table` or `package.source.table`.
fn is_source(node: &Node, pattern: &Pattern) -> bool {
    let Resource::Source(source) = &node.resource else {
        return false;
    };
    match pattern.text().matches('.').count() {
        0 => pattern.matches(source),
        1 => pattern.matches(&node.label()),
        2 => pattern.matches(&format!("{}.{}", node.package, node.label())),
        _ => false,
    }
}

/// Matches the name of a node of one kind, with or without its package.
fn is_named(node: &Node, kind: Kind, pattern: &Pattern) -> bool {
    if node.kind() != kind {
        return false;
    }
    pattern.matches(&node.name) || pattern.matches(&format!("{}.{}", node.package, node.name))
}

fn has_test_name(node: &Node, pattern: &Pattern) -> bool {
    match &node.resource {
        Resource::GenericTest(test) => pattern.matches(&test.test),
        Resource::UnitTest(_) => pattern.matches(&node.name),
        _ => false,
    }
}

fn is_in_group(node: &Node, pattern: &Pattern) -> bool {
    let group = node.spec.group.as_deref();
    group.is_some_and(|group| pattern.matches(group))
}

fn has_access(node: &Node, wanted: &str) -> bool {
    node.kind() == Kind::Model && node.spec.access.name() == wanted
}

/// `path` is a config key, followed by keys inside its value, as in `meta.owner`.
fn has_setting(node: &Node, path: &str, wanted: &str) -> bool {
    let mut keys = path.split('.');
    let mut value = keys.next().and_then(|key| node.setting(key));
    for key in keys {
        value = value.and_then(|outer| outer.field(key));
    }

    // As in dbt, letter case counts in text, but not in a severity or in `true` and `false`.
    let items = value.unwrap_or_default().items();
    items.iter().any(|item| match item.as_str() {
        Some(text) if path != "severity" => text == wanted,
        _ => item.to_string().eq_ignore_ascii_case(wanted),
    })
}

/// One of [`VERSION_AGES`].
fn version_age(node: &Node) -> &'static str {
    let Some(version) = &node.version else {
        return "none";
    };
    if version.is_latest {
        return "latest";
    }

    let number = |text: &str| text.parse::<f64>().ok();
    match node.latest_version() {
        Some(latest) if number(&latest) < number(&version.number.to_string()) => "prerelease",
        _ => "old",
    }
}

/// Whether a selector would have matched a node that is gone.
///
/// Only the path of its script is left, so only paths and names can match it.
pub(super) fn matches_removed(selector: &Selector, path: &str) -> bool {
    match selector {
        Selector::Everything => true,
        Selector::Term(term) => term_matches_removed(term, path),
        Selector::Union(parts) => parts.iter().any(|part| matches_removed(part, path)),
        Selector::Intersection(parts) => parts.iter().all(|part| matches_removed(part, path)),
        Selector::Without(kept, excluded) => {
            matches_removed(kept, path) && !matches_removed(excluded, path)
        }
    }
}

fn term_matches_removed(term: &Term, path: &str) -> bool {
    match term.method.as_str() {
        "path" => PathPattern::new(&term.value).covers(path),
        "fqn" | "file" => {
            // The first folder, such as `models`, is no part of an fqn.
            let mut names = path.trim_end_matches(".sql").split('/').skip(1);
            let pattern = Pattern::new(term.value.trim_end_matches(".sql"));
            names.any(|name| pattern.matches(name))
        }
        "state" => term.value == "modified",
        _ => false,
    }
}
