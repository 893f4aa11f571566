//! The settings of the runtime and of the record of runs, which hold for the whole project.

use std::sync::Arc;

use super::{Manifest, Node};
use crate::diagnostic::Result;
use crate::ir::{Linking, RuntimeSchema};
use crate::options::Options;
use crate::sql::digest;

const SUFFIX: &str = "_delsert";
const DIGEST_DIGITS: usize = 8;
/// A century.
const MOST_DAYS: u32 = 36_500;

pub(super) fn linking(manifest: &Manifest, options: &Options) -> Result<Linking> {
    let standalone = agreed(manifest, "standalone", |node| node.spec.standalone.as_ref())?;
    let named = agreed(manifest, "runtime_schema", |node| {
        node.spec.runtime_schema.as_ref()
    })?;
    let keep_runs_days = keep_runs_days(manifest, options)?;
    if options.standalone || matches!(standalone, Some((_, true))) {
        return Ok(Linking::Standalone);
    }

    let target = manifest.profile.schema.clone();
    let fits = manifest.dialect.facts().name_fits;
    let name = match named {
        None => default_name(&target, |name| {
            fits(name) && !holds_relations(name, manifest)
        }),
        Some((node, name)) => {
            if let Some(fault) = fault_of(name, manifest) {
                return Err(node.invalid_key("runtime_schema", fault));
            }
            name.clone()
        }
    };
    Ok(Linking::Installed(Arc::new(RuntimeSchema {
        name,
        target,
        keep_runs_days,
    })))
}

fn keep_runs_days(manifest: &Manifest, options: &Options) -> Result<Option<u32>> {
    let records = agreed(manifest, "record_runs", |node| {
        node.spec.record_runs.as_ref()
    })?;
    let days = match agreed(manifest, "keep_runs_days", |node| {
        node.spec.keep_runs_days.as_ref()
    })? {
        None => RuntimeSchema::KEEP_RUNS_DAYS,
        Some((_, &days)) if (1..=MOST_DAYS).contains(&days) => days,
        Some((node, _)) => {
            let error =
                node.invalid_key("keep_runs_days", format!("must be from 1 to {MOST_DAYS}"));
            return Err(error.help("`record_runs: false` turns the record off"));
        }
    };

    // A client that stops at an error cannot try whether it may write, so it records only if asked.
    let facts = manifest.dialect.facts();
    let is_on = match (records, &facts.client.runner) {
        (Some((node, true)), None) => {
            let fault = format!("is on, but runs cannot be recorded on {}", facts.name);
            return Err(node.invalid_key("record_runs", fault));
        }
        // Such a record commits by itself.
        _ if options.dry_run && !facts.client.outlives_errors() => false,
        (Some((_, &is_on)), _) => is_on,
        (None, _) => facts.client.outlives_errors(),
    };
    Ok(is_on.then_some(days))
}

/// The value of a setting, with the first node that has it. Those that have it must agree.
fn agreed<'a, T: PartialEq>(
    manifest: &'a Manifest,
    key: &str,
    value_of: impl Fn(&'a Node) -> Option<&'a T>,
) -> Result<Option<(&'a Node, &'a T)>> {
    let mut first = None;
    for node in manifest.nodes.iter().filter(|node| node.enabled) {
        let Some(value) = value_of(node) else {
            continue;
        };
        let (first_node, first_value) = *first.get_or_insert((node, value));
        if value != first_value {
            let why = format!("differs from that of `{}`", first_node.label());
            let help = "it holds for the whole project, so set it once in dbt_project.yml";
            return Err(node.invalid_key(key, why).help(help));
        }
    }
    Ok(first)
}

fn fault_of(name: &str, manifest: &Manifest) -> Option<&'static str> {
    if name.is_empty() || !name.chars().all(RuntimeSchema::allows) {
        Some("must be a name of letters, digits, spaces, `_`, `-` and `.`")
    } else if !(manifest.dialect.facts().name_fits)(name) {
        Some("is too long for the name of a schema")
    } else if holds_relations(name, manifest) {
        Some("must not be a schema that the project builds in")
    } else {
        None
    }
}

/// Dropping such a schema would take the project's relations along with the routines.
fn holds_relations(schema: &str, manifest: &Manifest) -> bool {
    let builds_there = |node: &Node| node.builds().is_some() && node.relation.schema == schema;
    schema == manifest.profile.schema || manifest.nodes.iter().any(builds_there)
}

/// `<target>_delsert`. The server would cut a long one, perhaps to the target's own name. So a
/// name that has to lose anything gets a digest, which keeps it apart from other targets'.
fn default_name(target: &str, fits: impl Fn(&str) -> bool) -> String {
    let whole = format!("{target}{SUFFIX}");
    if fits(&whole) && whole.chars().all(RuntimeSchema::allows) {
        return whole;
    }

    let ending = format!("_{}{SUFFIX}", &digest(target)[..DIGEST_DIGITS]);
    let mut start = target.replace(|c| !RuntimeSchema::allows(c), "_");
    while !start.is_empty() && !fits(&format!("{start}{ending}")) {
        start.pop();
    }
    start + &ending
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name_for(target: &str) -> String {
        default_name(target, |name| name.len() <= 63)
    }

    #[test]
    fn an_ordinary_schema_only_gets_the_suffix() {
        assert_eq!(name_for("Données-2"), "Données-2_delsert");
        assert_eq!(name_for(&"a".repeat(55)), "a".repeat(55) + SUFFIX);
    }

    #[test]
    fn names_that_lose_something_still_fit_and_differ() {
        let long = "é".repeat(31);
        for pair in [
            [format!("{long}a"), format!("{long}b")],
            ["it's".into(), "it$s".into()],
        ] {
            let names = pair.map(|target| name_for(&target));

            assert_ne!(names[0], names[1]);
            for name in names {
                assert!(name.len() <= 63 && name.ends_with(SUFFIX), "{name}");
                assert!(name.chars().all(RuntimeSchema::allows), "{name}");
            }
        }
    }
}
