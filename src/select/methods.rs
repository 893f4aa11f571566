//! What each selector method matches.

use super::State;
use super::grammar::{Selector, Term};
use crate::diagnostic::{Diagnostic, Result, listed};
use crate::jinja::Fields;
use crate::manifest::{Kind, Manifest, Node, NodeId, Resource};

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

type Matcher<'a> = Box<dyn Fn(NodeId) -> bool + 'a>;

/// Text with the wildcards `*`, `?` and `[...]`.
struct Pattern(String, Option<globset::GlobMatcher>);

impl Pattern {
    fn new(text: &str, stops_at_slash: bool) -> Self {
        let glob = text.contains(['*', '?', '[']).then(|| {
            globset::GlobBuilder::new(text)
                .literal_separator(stops_at_slash)
                .build()
                .ok()
        });
        Self(
            text.to_owned(),
            glob.flatten().map(|glob| glob.compile_matcher()),
        )
    }

    fn matches(&self, text: &str) -> bool {
        self.0 == text || self.1.as_ref().is_some_and(|glob| glob.is_match(text))
    }
}

pub(super) fn matcher<'a>(
    term: &'a Term,
    manifest: &'a Manifest,
    state: Option<&'a State>,
) -> Result<Matcher<'a>> {
    let (value, pattern) = (term.value.as_str(), Pattern::new(&term.value, false));
    let by = |test: Box<dyn Fn(&Node) -> bool + 'a>| -> Result<Matcher<'a>> {
        Ok(Box::new(move |id| test(&manifest[id])))
    };
    let unknown = |what: &str, allowed: &[&str]| {
        Diagnostic::fatal(format!("`{}` has no such {what}", term.written))
            .help(format!("choose from {}", listed(allowed)))
    };
    match term.method.as_str() {
        "fqn" => by(Box::new(move |node| {
            node.kind() != Kind::Source && has_fqn(node, &pattern)
        })),
        "tag" => by(Box::new(move |node| {
            node.spec.tags.iter().any(|tag| pattern.matches(tag))
        })),
        "path" => {
            let within = path_matcher(value);
            by(Box::new(move |node| {
                within(&node.place.file.path)
                    || node
                        .properties_place
                        .as_ref()
                        .is_some_and(|place| place.file.path == value)
            }))
        }
        "file" => by(Box::new(move |node| {
            let name = node.path.rsplit('/').next().unwrap_or_default();
            pattern.matches(name)
                || name
                    .rsplit_once('.')
                    .is_some_and(|(stem, _)| pattern.matches(stem))
        })),
        "package" => by(Box::new(move |node| {
            pattern.matches(&node.package)
                || value == "this" && *node.package == *manifest.engine.globals().library.root()
        })),
        "source" => by(Box::new(move |node| {
            let Resource::Source(source) = &node.resource else {
                return false;
            };
            let names = [
                source.clone(),
                node.label(),
                format!("{}.{}", node.package, node.label()),
            ];
            names
                .get(value.matches('.').count())
                .is_some_and(|name| pattern.matches(name))
        })),
        kind @ ("exposure" | "unit_test") => by(Box::new(move |node| {
            node.kind().name() == kind
                && (pattern.matches(&node.name)
                    || pattern.matches(&format!("{}.{}", node.package, node.name)))
        })),
        "resource_type" if super::RESOURCE_TYPES.contains(&value) => {
            by(Box::new(move |node| node.kind().name() == value))
        }
        "resource_type" => Err(unknown("resource type", &super::RESOURCE_TYPES)),
        "test_name" => by(Box::new(move |node| match &node.resource {
            Resource::GenericTest(test) => pattern.matches(&test.test),
            _ => node.kind() == Kind::UnitTest && pattern.matches(&node.name),
        })),
        "test_type" => match value {
            "generic" | "schema" => by(Box::new(|node| {
                matches!(node.resource, Resource::GenericTest(_))
            })),
            "singular" => by(Box::new(|node| {
                matches!(node.resource, Resource::SingularTest(_))
            })),
            "data" => by(Box::new(|node| node.kind() == Kind::Test)),
            "unit" => by(Box::new(|node| node.kind() == Kind::UnitTest)),
            _ => Err(unknown(
                "test type",
                &["generic", "singular", "data", "unit"],
            )),
        },
        "group" => by(Box::new(move |node| {
            node.setting("group")
                .is_some_and(|group| pattern.matches(&group.to_string()))
        })),
        "access" => by(Box::new(move |node| {
            node.kind() == Kind::Model
                && node
                    .setting("access")
                    .is_some_and(|access| access.to_string() == value)
        })),
        "version" if ["latest", "prerelease", "old", "none"].contains(&value) => {
            by(Box::new(move |node| {
                node.kind() == Kind::Model && version_age(node) == value
            }))
        }
        "version" => Err(unknown("version", &["latest", "prerelease", "old", "none"])),
        "state" => {
            let state = state
                .ok_or_else(|| Diagnostic::fatal("`state:` has nothing to compare with here"))?;
            match value {
                "new" => Ok(Box::new(|id| state.new.contains(&id))),
                "modified" => Ok(Box::new(|id| {
                    state.new.contains(&id) || state.modified.contains(&id)
                })),
                "old" => Ok(Box::new(|id| !state.new.contains(&id))),
                "unmodified" => Ok(Box::new(|id| {
                    !state.new.contains(&id) && !state.modified.contains(&id)
                })),
                _ => Err(unknown("state", &["new", "modified", "old", "unmodified"])),
            }
        }
        method => match method.strip_prefix("config.") {
            Some(path) => by(Box::new(move |node| has_setting(node, path, value))),
            None => Err(unknown("method", &METHODS)),
        },
    }
}

fn path_matcher(value: &str) -> impl Fn(&str) -> bool + use<> {
    let pattern = Pattern::new(
        value
            .replace('\\', "/")
            .trim_start_matches("./")
            .trim_end_matches('/'),
        true,
    );
    move |path| {
        path.match_indices('/')
            .map(|(at, _)| &path[..at])
            .chain([path])
            .any(|part| pattern.0 == "." || pattern.matches(part))
    }
}

/// Of a node that is gone only the path is left, so only paths and names can match it.
pub(super) fn matches_removed(selector: &Selector, path: &str) -> bool {
    match selector {
        Selector::Everything => true,
        Selector::Union(parts) => parts.iter().any(|part| matches_removed(part, path)),
        Selector::Intersection(parts) => parts.iter().all(|part| matches_removed(part, path)),
        Selector::Without(kept, excluded) => {
            matches_removed(kept, path) && !matches_removed(excluded, path)
        }
        Selector::Term(term) => match term.method.as_str() {
            "path" => path_matcher(&term.value)(path),
            "fqn" | "file" => path
                .trim_end_matches(".sql")
                .split('/')
                .skip(1)
                .any(|name| Pattern::new(term.value.trim_end_matches(".sql"), false).matches(name)),
            "state" => term.value == "modified",
            _ => false,
        },
    }
}

fn has_fqn(node: &Node, pattern: &Pattern) -> bool {
    let versioned = || {
        node.version.iter().flat_map(|(number, _)| {
            [
                format!("{}.v{number}", node.name),
                format!("{}_v{number}", node.name),
            ]
        })
    };
    if pattern.0 == node.name
        || !pattern.0.contains('.') && pattern.matches(&node.name)
        || versioned().any(|name| pattern.0 == name)
    {
        return true;
    }
    // The package may be left out.
    [&node.fqn[..], &node.fqn[1..]]
        .into_iter()
        .filter(|fqn| pattern.1.is_some() || pattern.0.starts_with(fqn[0].as_str()))
        .any(|fqn| {
            let dotted = fqn.join(".");
            pattern.matches(&dotted)
                || dotted
                    .strip_prefix(&pattern.0)
                    .is_some_and(|rest| rest.starts_with('.'))
        })
}

fn has_setting(node: &Node, path: &str, wanted: &str) -> bool {
    let mut keys = path.split('.');
    let top = keys.next().and_then(|key| node.setting(key));
    let found = top
        .and_then(|top| keys.try_fold(top, |value, key| value.field(key)))
        .unwrap_or_default();
    found.items().iter().any(|item| {
        if item.as_str().is_some() && path != "severity" {
            item.as_str() == Some(wanted)
        } else {
            item.to_string().eq_ignore_ascii_case(wanted)
        }
    })
}

fn version_age(node: &Node) -> &'static str {
    let number = |text: String| text.parse::<f64>().ok();
    match &node.version {
        None => "none",
        Some((_, true)) => "latest",
        Some((own, _))
            if node
                .latest_version()
                .is_some_and(|latest| number(latest) < number(own.to_string())) =>
        {
            "prerelease"
        }
        Some(_) => "old",
    }
}
