//! Who may refer to a model, and for how long: groups, `access` and `deprecation_date`.
//!
//! <https://docs.getdbt.com/docs/mesh/govern/model-access>

use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::link::mention;
use super::{Kind, Manifest, Node, Resource, Subject, engine};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::ir::spec::Access;
use crate::jinja::{Engine, Fields};
use crate::options::parse_time;
use crate::project::Project;

/// The packages that have `restrict-access`.
pub(super) fn restricted_packages(project: &Project, engine: &Engine) -> Result<FxHashSet<String>> {
    let mut restricted = FxHashSet::default();
    for package in &project.packages {
        let render = engine::for_settings(engine, &package.name);
        if package.flag("restrict-access", &render)? {
            restricted.insert(package.name.clone());
        }
    }
    Ok(restricted)
}

/// Gives an error to each node that breaks a rule, and warns of deprecated models.
pub(super) fn enforce(
    manifest: &mut Manifest,
    restricted: &FxHashSet<String>,
    now: Timestamp,
    diagnostics: &Diagnostics,
) {
    let rules = Rules {
        manifest,
        groups: groups(manifest, diagnostics),
        restricted,
    };

    let mut errors = vec![];
    for id in manifest.ids().filter(|&id| manifest[id].enabled) {
        let node = &manifest[id];
        let readers = manifest
            .graph
            .children(id)
            .iter()
            .map(|&child| &manifest[child]);
        let checked = rules
            .check(node)
            .and_then(|()| warn_of_deprecation(node, readers, now, diagnostics));
        if let Err(error) = checked {
            errors.push((id, error));
        }
    }
    for (id, error) in errors {
        manifest.nodes[id.0].errors.push(error);
    }
}

/// The names of the groups. They hold across packages.
fn groups<'a>(manifest: &'a Manifest, diagnostics: &Diagnostics) -> FxHashSet<&'a str> {
    let mut declared = FxHashMap::default();
    for group in manifest
        .nodes
        .iter()
        .filter(|node| node.kind() == Kind::Group)
    {
        diagnostics.extend(group.errors.iter().cloned());
        let name = group.name.as_str();

        let owner = group.properties.field("owner").unwrap_or_default();
        if owner.field("name").is_none() && owner.field("email").is_none() {
            let message =
                format!("the group `{name}` needs an `owner` with a `name` or an `email`");
            diagnostics.push(Diagnostic::error(message).at(group.place.clone()));
        }
        if let Some(earlier) = declared.insert((&group.package, name), &group.place) {
            let error = Diagnostic::error(format!("two groups are named `{name}`"))
                .at(group.place.clone())
                .note("the other is here", Some(earlier.clone()));
            diagnostics.push(error);
        }
    }
    declared.into_keys().map(|(_, name)| name).collect()
}

struct Rules<'a> {
    manifest: &'a Manifest,
    groups: FxHashSet<&'a str>,
    restricted: &'a FxHashSet<String>,
}

impl Rules<'_> {
    fn check(&self, node: &Node) -> Result<()> {
        // As in dbt, these have no group, whatever their config says.
        let has_group = !matches!(node.kind(), Kind::Source | Kind::Exposure | Kind::UnitTest);
        let group = if has_group { self.group_of(node) } else { None };

        if let Some(name) = node.spec.group.as_deref()
            && group == Some(name)
            && !self.groups.contains(name)
        {
            let error = node
                .invalid_key("group", format!("is `{name}`, and there is no such group"))
                .help("declare it under `groups:` in a properties file");
            return Err(error.suggest(name, &self.groups));
        }
        if node.spec.access == Access::Public && node.is_ephemeral() {
            return Err(
                node.invalid_key("access", "cannot be `public`, since the model is ephemeral")
            );
        }

        // A unit test runs its model's SQL, and does not refer to the model.
        if node.kind() != Kind::UnitTest {
            for &parent in &node.parents {
                self.check_reference(node, group, &self.manifest[parent])?;
            }
        }
        Ok(())
    }

    /// A generic test is in the group of the node that it tests.
    fn group_of<'a>(&'a self, node: &'a Node) -> Option<&'a str> {
        let mut member = node;
        if let Resource::GenericTest(test) = &node.resource
            && matches!(test.subject, Subject::Ref(_))
            && let Some(&tested) = node.parents.first()
        {
            member = &self.manifest[tested];
        }
        member.spec.group.as_deref().filter(|name| !name.is_empty())
    }

    fn check_reference(&self, reader: &Node, group: Option<&str>, model: &Node) -> Result<()> {
        if model.kind() != Kind::Model || model.spec.access == Access::Public || reader.is_inline()
        {
            return Ok(());
        }
        let own_group = model.spec.group.as_deref();
        let is_shut_out =
            model.spec.access == Access::Private && (group.is_none() || group != own_group);

        let why = if is_shut_out {
            match own_group {
                Some(name) => format!("is private to the group `{name}`"),
                None => "is private, and in no group".to_owned(),
            }
        } else if reader.package != model.package && self.restricted.contains(&*model.package) {
            format!(
                "is not public, and its package `{}` has `restrict-access`",
                model.package
            )
        } else {
            return Ok(());
        };
        let message = format!(
            "`{}` cannot refer to `{}`, which {why}",
            reader.label(),
            model.label()
        );
        Err(Diagnostic::error(message).at(mention(reader, &model.name)))
    }
}

/// Warns of a model whose date has passed, and of each model that reads one with a date.
fn warn_of_deprecation<'a>(
    model: &Node,
    readers: impl Iterator<Item = &'a Node>,
    now: Timestamp,
    diagnostics: &Diagnostics,
) -> Result<()> {
    const KEY: &str = "deprecation_date";
    if model.kind() != Kind::Model {
        return Ok(());
    }
    let Some(written) = model.properties.text(KEY) else {
        return Ok(());
    };
    let Some(date) = parse_time(&written) else {
        return Err(model.invalid_key(
            KEY,
            format!("must be a date such as 2031-12-31, not `{written}`"),
        ));
    };

    let label = model.label();
    let mut tense = "will be";
    let mut event_of_reader = "UpcomingReferenceDeprecation";
    if date < now {
        tense = "was";
        event_of_reader = "DeprecatedReference";

        let warning = Diagnostic::warning(format!("`{label}` was deprecated on {written}"));
        let warning = warning.event("DeprecatedModel").at(model.locate_key(KEY));
        diagnostics.push(warning.help("disable or remove the model"));
    }
    for reader in readers.filter(|reader| reader.kind() == Kind::Model) {
        let message = format!(
            "`{}` refers to `{label}`, which {tense} deprecated on {written}",
            reader.label()
        );
        let warning = Diagnostic::warning(message).event(event_of_reader);
        diagnostics.push(warning.at(mention(reader, &model.name)));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCHEMA: &str = "
groups: [{name: pay, owner: {name: ann}}, {name: sales, owner: {email: a@example.com}}]
models:
  - {name: salaries, access: private, group: pay, columns: [{name: id, tests: [unique]}]}
  - {name: dated, deprecation_date: soon}
exposures: [{name: board, depends_on: [ref('salaries')]}]";

    #[test]
    fn only_its_group_and_its_own_tests_read_a_private_model() {
        let reader =
            |config| format!("{{{{ config({config}) }}}} select * from {{{{ ref('salaries') }}}}");
        let manifest = Manifest::sample(&[
            ("models/schema.yml", SCHEMA),
            ("models/salaries.sql", "select 1 as id"),
            ("models/dated.sql", "select 1 as id"),
            ("models/inside.sql", &reader("group='pay'")),
            ("models/outside.sql", &reader("group='sales'")),
            ("models/misspelt.sql", &reader("group='pai'")),
            (
                "models/open.sql",
                &reader("group='pay', access='public', materialized='ephemeral'"),
            ),
            ("tests/loose.sql", &reader("")),
        ]);
        let error = |label| {
            manifest
                .labelled(label)
                .errors
                .first()
                .map(ToString::to_string)
        };

        assert_eq!(error("inside"), None);
        assert_eq!(error("unique_salaries_id"), None);
        for label in ["outside", "loose", "board"] {
            assert!(
                error(label)
                    .unwrap()
                    .ends_with("private to the group `pay`")
            );
        }
        assert!(error("misspelt").unwrap().contains("no such group"));
        assert!(error("open").unwrap().contains("ephemeral"));
        assert!(error("dated").unwrap().contains("must be a date"));
    }
}
