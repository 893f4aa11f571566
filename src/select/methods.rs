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
const METHODS: [&str; 19] = [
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
    "metric",
    "semantic_model",
    "saved_query",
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
    let test = node_test(term, manifest)?;
    Ok(Box::new(move |id| test(&manifest[id])))
}

fn node_test<'a>(term: &'a Term, manifest: &'a Manifest) -> Result<NodeTest<'a>> {
    let root = manifest.engine.globals().library.root();
    let value = term.value.as_str();
    let by_pattern = |test: fn(&Node, &Pattern) -> bool| -> NodeTest {
        let pattern = Pattern::new(value);
        Box::new(move |node| test(node, &pattern))
    };

    Ok(match term.method.as_str() {
        "fqn" => by_pattern(has_fqn),
        "tag" => by_pattern(has_tag),
        "file" => by_pattern(has_file),
        "source" => source(term)?,
        "exposure" => named(term, Kind::Exposure)?,
        "unit_test" => named(term, Kind::UnitTest)?,
        "metric" => named(term, Kind::Metric)?,
        "semantic_model" => named(term, Kind::SemanticModel)?,
        "saved_query" => named(term, Kind::SavedQuery)?,
        "test_name" => by_pattern(has_test_name),
        "group" => by_pattern(is_in_group),
        "package" if value == "this" => Box::new(move |node| *node.package == *root),
        "package" => by_pattern(|node, name| name.matches(&node.package)),
        "path" => {
            let pattern = PathPattern::new(value);
            Box::new(move |node| has_path(node, &pattern, manifest))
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
        "result" | "source_status" => {
            let message = format!(
                "`{}` needs the results of an earlier run, which delsert does not keep",
                term.written
            );
            return Err(Diagnostic::fatal(message));
        }
        method => match method.strip_prefix("config.") {
            Some(path) => Box::new(move |node| has_setting(node, path, term)),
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
    if text == node.name || (!text.contains('.') && pattern.matches(&node.name)) {
        return true;
    }
    if let Some(version) = &node.version {
        let number = &version.number;
        let mut last_parts: Vec<&str> = text.rsplit('.').take(2).collect();
        last_parts.reverse();
        if last_parts.join("_") == format!("{}_v{number}", node.name) {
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
    node.kind() != Kind::SemanticModel && node.spec.tags.iter().any(|tag| pattern.matches(tag))
}

/// Matches the name of a node's file, with or without its extension.
fn has_file(node: &Node, pattern: &Pattern) -> bool {
    let name = node.path.rsplit('/').next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    pattern.matches(name) || pattern.matches(stem)
}

/// Matches a node's file, a folder above that, or the file that describes the node.
///
/// dbt looks the pattern up in the root project, and compares what it finds with each node's path
/// in its own package. So `models` takes the models of packages too.
fn has_path(node: &Node, pattern: &PathPattern, manifest: &Manifest) -> bool {
    let is_own = *node.package == *manifest.engine.globals().library.root();
    let is_in_root = |path: &str| is_own || manifest.dir.join(path).exists();
    if pattern.matching(&node.path).any(is_in_root) {
        return true;
    }

    let described_in = node.properties_path.as_deref();
    described_in.is_some_and(|path| pattern.matches(path) && is_in_root(path))
}

/// Matches `source`, `source.table` or `package.source.table`.
fn source(term: &Term) -> Result<NodeTest<'_>> {
    let parts = match term.value.split('.').collect::<Vec<_>>()[..] {
        [source] => ["*", source, "*"],
        [source, table] => ["*", source, table],
        [package, source, table] => [package, source, table],
        _ => return Err(too_many_parts(term, "package.source.table")),
    };
    let [package, source, table] = parts.map(Pattern::new);

    Ok(Box::new(move |node| {
        matches!(&node.resource, Resource::Source(name) if source.matches(name))
            && package.matches(&node.package)
            && table.matches(&node.name)
    }))
}

/// Matches the name of a node of one kind, with or without its package.
fn named(term: &Term, kind: Kind) -> Result<NodeTest<'_>> {
    let parts = match term.value.split('.').collect::<Vec<_>>()[..] {
        [name] => ["*", name],
        [package, name] => [package, name],
        _ => return Err(too_many_parts(term, "package.name")),
    };
    let [package, name] = parts.map(Pattern::new);

    Ok(Box::new(move |node| {
        node.kind() == kind && package.matches(&node.package) && name.matches(&node.name)
    }))
}

fn too_many_parts(term: &Term, longest: &str) -> Diagnostic {
    Diagnostic::fatal(format!(
        "`{}` has more parts than `{longest}`",
        term.written
    ))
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
    (is_run(node) || node.kind() == Kind::Metric)
        && group.is_some_and(|group| pattern.matches(group))
}

/// Whether it is a model, a seed, a snapshot or a data test.
fn is_run(node: &Node) -> bool {
    matches!(
        node.kind(),
        Kind::Model | Kind::Seed | Kind::Snapshot | Kind::Test
    )
}

fn has_access(node: &Node, wanted: &str) -> bool {
    node.kind() == Kind::Model && node.spec.access.name() == wanted
}

/// `path` is a config key, followed by keys inside its value, as in `meta.owner`.
fn has_setting(node: &Node, path: &str, term: &Term) -> bool {
    if !is_run(node) && node.kind() != Kind::Source {
        return false;
    }
    let wanted = term.value.as_str();
    let mut keys = path.split('.');
    let mut value = keys.next().and_then(|key| node.selectable_setting(key));
    for key in keys {
        value = value.and_then(|outer| outer.field(key));
    }

    // As in dbt, letter case counts in text, but not in a severity or in `true` and `false`.
    let items = value.unwrap_or_default().items();
    items.iter().any(|item| match item.as_str() {
        Some(text) if path != "severity" => text == wanted && !term.is_number,
        _ => item.is_number() == term.is_number && item.to_string().eq_ignore_ascii_case(wanted),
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

    let Some(latest) = node.latest_version() else {
        return "old";
    };
    let own = version.number.to_string();
    let is_newer = match (own.parse::<f64>(), latest.parse::<f64>()) {
        (Ok(own), Ok(latest)) => own > latest,
        _ => own > latest,
    };
    if is_newer { "prerelease" } else { "old" }
}

/// Whether a selector would have matched a node that is gone.
///
/// Only the path of its script is left, so only paths and names can match it.
pub(super) fn matches_removed(selector: &Selector, path: &str) -> bool {
    match selector {
        Selector::Everything => true,
        Selector::Term(term) => term_matches_removed(term, path),
        Selector::Named(definition, _) => matches_removed(definition, path),
        Selector::Union(parts) => parts.iter().any(|part| matches_removed(part, path)),
        Selector::Intersection(parts) => parts.iter().all(|part| matches_removed(part, path)),
        Selector::Without(kept, excluded) => {
            matches_removed(kept, path) && !matches_removed(excluded, path)
        }
    }
}

/// Whether an exclusion may have been meant for a node that is gone, as one by a tag may.
pub(super) fn may_exclude_removed(selector: &Selector, unique_id: &str, path: &str) -> bool {
    let may_exclude = |part: &Selector| may_exclude_removed(part, unique_id, path);
    match selector {
        Selector::Everything | Selector::Term(_) => false,
        Selector::Named(definition, _) => may_exclude(definition),
        Selector::Union(parts) | Selector::Intersection(parts) => parts.iter().any(may_exclude),
        Selector::Without(kept, excluded) => {
            may_exclude(kept) || may_match_removed(excluded, unique_id, path)
        }
    }
}

fn may_match_removed(selector: &Selector, unique_id: &str, path: &str) -> bool {
    let may_match = |part: &Selector| may_match_removed(part, unique_id, path);
    match selector {
        Selector::Everything => true,
        Selector::Named(inner, _) | Selector::Without(inner, _) => may_match(inner),
        Selector::Union(parts) => parts.iter().any(may_match),
        Selector::Intersection(parts) => parts.iter().all(may_match),
        Selector::Term(term) => {
            // A value with a dot may name a package's folder, or a file that is not named like its script.
            let is_plain_name =
                matches!(term.method.as_str(), "path" | "fqn") && !term.value.contains('.');
            let follows_graph = term.parents > 0 || term.children > 0 || term.children_with_parents;
            if !is_plain_name || follows_graph {
                return true;
            }

            let pattern = Pattern::new(&term.value);
            let mut package_and_name = unique_id.split('.').skip(1);
            term_matches_removed(term, path) || package_and_name.any(|it| pattern.matches(it))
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
