//! Which packages a project has: those installed, and local ones where they lie.

use std::path::Path;

use super::{PROJECT_FILE, Package, read_yaml};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::jinja::{Fields, Render, Value};

const INSTALL_PATH: &str = "dbt_packages";

pub(super) fn with_dependencies(
    root: Package,
    working_dir: Option<&Path>,
    render: &Render,
) -> Result<Vec<Package>> {
    let install_path = root
        .setting("packages-install-path", render)?
        .map_or(INSTALL_PATH.to_owned(), |path| path.to_string());
    let own = root.dir.join(&install_path);
    let installed_in = working_dir
        .filter(|_| !own.is_dir())
        .map_or(own, |dir| dir.join(&install_path));
    let mut packages = vec![root];
    let mut folders: Vec<_> = std::fs::read_dir(&installed_in)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name())
        .collect();
    folders.sort();

    let mut remote: Vec<(String, Location)> = vec![];
    let mut visited = 0;
    while visited < packages.len() {
        let (dir, prefix) = (
            packages[visited].dir.clone(),
            packages[visited].prefix.clone(),
        );
        for (entry, place) in declared(&packages[visited])? {
            let Some(local) = entry.field("local") else {
                // A git URL may hold a token, so only its last part is ever shown.
                let source = ["package", "git", "private", "name", "tarball"]
                    .into_iter()
                    .find_map(|key| entry.text(key))
                    .unwrap_or_default();
                let name = entry.text("subdirectory").unwrap_or(source);
                remote.push((
                    name.trim_end_matches('/')
                        .trim_end_matches(".git")
                        .rsplit('/')
                        .next()
                        .unwrap_or("")
                        .to_owned(),
                    place,
                ));
                continue;
            };
            let local = render.settings(&local, &place, &[])?.to_string();
            if !dir.join(&local).join(PROJECT_FILE).is_file() {
                return Err(Diagnostic::error(format!(
                    "the local package `{local}` has no {PROJECT_FILE}"
                ))
                .at(place));
            }
            add(
                &mut packages,
                Package::open(
                    &dir.join(&local),
                    format!("{prefix}{}/", local.trim_end_matches('/')),
                    render,
                )?,
            );
        }
        visited += 1;
    }

    let local_count = packages.len();
    for folder in folders
        .into_iter()
        .filter(|folder| installed_in.join(folder).join(PROJECT_FILE).is_file())
    {
        let prefix = format!(
            "{}/{}/",
            install_path.trim_end_matches('/'),
            folder.display()
        );
        add(
            &mut packages,
            Package::open(&installed_in.join(folder), prefix, render)?,
        );
    }
    // A repository's name need not be its package's, so one that matches nothing may be any package left over.
    let plain = |name: &str| {
        name.to_lowercase()
            .replace('-', "_")
            .trim_start_matches("dbt_")
            .to_owned()
    };
    let mut unclaimed = packages[local_count..]
        .iter()
        .filter(|package| {
            remote
                .iter()
                .all(|(name, _)| plain(name) != plain(&package.name))
        })
        .count();
    let mut unmatched: Vec<_> = remote
        .iter()
        .filter(|(name, _)| {
            packages
                .iter()
                .all(|package| plain(name) != plain(&package.name))
        })
        .collect();
    unmatched.dedup_by(|a, b| a.0 == b.0);
    match unmatched.into_iter().find(|_| {
        unclaimed
            .checked_sub(1)
            .map(|fewer| unclaimed = fewer)
            .is_none()
    }) {
        Some((name, place)) => {
            let error = Diagnostic::error(format!(
                "the package `{name}` is declared but not installed"
            ))
            .at(place.clone());
            Err(error.help(format!(
                "run `dbt deps`, or copy the package into {install_path}/"
            )))
        }
        None => Ok(packages),
    }
}

/// A revision without packages of its own is compiled with today's, which is wrong if it asked for other ones.
pub fn refuse_other_packages(revision: &Path, today: &Path) -> Result<()> {
    if revision.join(INSTALL_PATH).is_dir() {
        return Ok(());
    }
    for name in ["packages.yml", "dependencies.yml", "package-lock.yml"] {
        let remote = |dir: &Path| {
            let entries = read_yaml(&dir.join(name), name)?
                .map(|(_, yaml)| yaml.list("packages"))
                .unwrap_or_default();
            let pinned = |entry: &Value| {
                Some((
                    entry.text("package").or(entry.text("git"))?,
                    entry.text("version").or(entry.text("revision")),
                ))
            };
            Ok::<Vec<_>, Diagnostic>(entries.iter().filter_map(pinned).collect())
        };
        let now = remote(today)?;
        if remote(revision)?
            .iter()
            .any(|(name, was)| now.iter().any(|(same, is)| same == name && is != was))
        {
            let error = Diagnostic::fatal(format!(
                "{name} asks for other versions than it did in the base revision, whose packages are not at hand"
            ));
            return Err(error.help(
                "leave out --base, and compare with snapshots that were taken before the upgrade",
            ));
        }
    }
    Ok(())
}

fn add(packages: &mut Vec<Package>, package: Package) {
    if packages.iter().all(|known| known.name != package.name) {
        packages.push(package);
    }
}

fn declared(package: &Package) -> Result<Vec<(Value, Location)>> {
    let mut entries = vec![];
    for name in ["packages.yml", "dependencies.yml"] {
        let Some((file, yaml)) = read_yaml(
            &package.dir.join(name),
            &format!("{}{name}", package.prefix),
        )?
        else {
            continue;
        };
        let file = std::sync::Arc::new(crate::diagnostic::SourceFile {
            path: file.path.clone(),
            text: file.text.clone(),
            private: true,
        });
        for entry in yaml.list("packages") {
            let first = entry
                .entries()
                .first()
                .map(|(_, value)| value.to_string())
                .unwrap_or_default();
            entries.push((entry, file.start().find(&first)));
        }
    }
    Ok(entries)
}
