//! Which packages a project has: local ones where they lie, and those that `dbt deps` installed.
//!
//! See <https://docs.getdbt.com/docs/build/packages>.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use super::{PROJECT_FILE, Package, read_yaml};
use crate::diagnostic::{Diagnostic, Location, Result, SourceFile};
use crate::jinja::{Fields, Render, Value};

pub const INSTALL_PATH: &str = "dbt_packages";

/// One entry under `packages:`.
struct Declaration {
    fields: Value,
    place: Location,
}

/// A declared package that has to be installed: a remote one, or a local one whose folder is gone.
struct Remote {
    name: String,
    /// What to say if it is not.
    missing: Diagnostic,
}

impl Remote {
    fn new(name: String, message: String, place: Location) -> Self {
        let missing = Diagnostic::error(message).at(place);
        Self { name, missing }
    }
}

/// The root project, then its local packages, then the installed ones. Of two packages with one
/// name, the first is kept.
pub(super) fn with_dependencies(
    root: Package,
    working_dir: Option<&Path>,
    render: &Render,
) -> Result<Vec<Package>> {
    let install_path = match root.setting("packages-install-path", render)? {
        Some(path) => path.to_string(),
        None => INSTALL_PATH.to_owned(),
    };
    // Installed packages are seldom committed, so an older revision borrows today's.
    let mut installed_in = root.dir.join(&install_path);
    if let Some(working_dir) = working_dir
        && !installed_in.is_dir()
    {
        installed_in = working_dir.join(&install_path);
    }

    let mut packages = vec![root];
    let remote = add_local_packages(&mut packages, working_dir, render)?;
    let local_count = packages.len();

    let shown_path = install_path.trim_end_matches('/');
    for folder in package_folders(&installed_in) {
        let prefix = format!("{shown_path}/{}/", folder.display());
        let package = Package::open(&installed_in.join(folder), prefix, render)?;
        add(&mut packages, package);
    }

    let names: Vec<String> = packages
        .iter()
        .map(|package| comparable(&package.name))
        .collect();
    if let Some(Remote { missing, .. }) = first_missing(&remote, &names, local_count) {
        let help = format!("run `dbt deps`, or copy the package into {install_path}/");
        return Err(missing.clone().help(help));
    }
    Ok(packages)
}

fn add(packages: &mut Vec<Package>, package: Package) {
    if packages.iter().all(|known| known.name != package.name) {
        packages.push(package);
    }
}

/// Follows `local:` entries from package to package, and gives the other entries that it meets.
fn add_local_packages(
    packages: &mut Vec<Package>,
    working_dir: Option<&Path>,
    render: &Render,
) -> Result<Vec<Remote>> {
    let mut remote = vec![];
    let mut visited = 0;
    while visited < packages.len() {
        for Declaration { fields, place } in declarations(&packages[visited])? {
            let Some(path) = fields.field("local") else {
                let name = remote_name(&fields);
                if name.is_empty() {
                    let message = "an entry of `packages` needs `package`, `git`, `private`, `tarball` or `local`";
                    return Err(Diagnostic::error(message).at(place).blaming_false_space());
                }
                let message = format!("the package `{name}` is declared but not installed");
                remote.push(Remote::new(name, message, place));
                continue;
            };

            let parent = &packages[visited];
            let path = render.settings(&path, &place, &[])?.to_string();
            let mut dir = parent.dir.join(&path);
            // An older revision borrows today's copy of a package from outside the repository.
            if let Some(working_dir) = working_dir
                && !dir.join(PROJECT_FILE).is_file()
            {
                dir = working_dir.join(&parent.prefix).join(&path);
            }

            if dir.join(PROJECT_FILE).is_file() {
                let prefix = format!("{}{}/", parent.prefix, path.trim_end_matches('/'));
                add(packages, Package::open(&dir, prefix, render)?);
            } else {
                let message = format!("the local package `{path}` has no {PROJECT_FILE}");
                remote.push(Remote::new(last_part(&path), message, place));
            }
        }
        visited += 1;
    }
    Ok(remote)
}

fn declarations(package: &Package) -> Result<Vec<Declaration>> {
    let mut declarations = vec![];
    for name in ["packages.yml", "dependencies.yml"] {
        let shown = format!("{}{name}", package.prefix);
        let Some((file, yaml)) = read_yaml(&package.dir.join(name), &shown)? else {
            continue;
        };

        // A git URL may hold a token, so messages do not show the file's lines.
        let file = SourceFile::private(shown, &file.text);
        for (number, fields) in yaml.list("packages").into_iter().enumerate() {
            let place = file.start().key("packages").item(number);
            declarations.push(Declaration { fields, place });
        }
    }
    Ok(declarations)
}

/// The last part of where a package comes from. The rest of a git URL may hold a token.
fn remote_name(fields: &Value) -> String {
    let source = [
        "subdirectory",
        "package",
        "git",
        "private",
        "name",
        "tarball",
    ]
    .into_iter()
    .find_map(|key| fields.text(key))
    .unwrap_or_default();
    last_part(&source)
}

fn last_part(source: &str) -> String {
    let path = source.trim_end_matches('/').trim_end_matches(".git");
    path.rsplit('/').next().unwrap_or_default().to_owned()
}

/// The names of the folders in `dir` that hold a project, in order.
fn package_folders(dir: &Path) -> Vec<OsString> {
    let Ok(entries) = fs::read_dir(dir) else {
        return vec![];
    };
    let mut folders: Vec<_> = entries
        .flatten()
        .filter(|entry| entry.path().join(PROJECT_FILE).is_file())
        .map(|entry| entry.file_name())
        .collect();
    folders.sort();
    folders
}

/// The first remote package that is not among `names`, of which the first `local_count` are local.
///
/// A repository's name need not be its package's. So each installed package that no declaration
/// names is taken to answer one declaration that names no package.
fn first_missing<'a>(
    remote: &'a [Remote],
    names: &[String],
    local_count: usize,
) -> Option<&'a Remote> {
    let declared: Vec<String> = remote.iter().map(|entry| comparable(&entry.name)).collect();
    let installed = &names[local_count..];
    let unclaimed = installed
        .iter()
        .filter(|name| !declared.contains(name))
        .count();

    let mut unmatched: Vec<&Remote> = remote
        .iter()
        .filter(|entry| !names.contains(&comparable(&entry.name)))
        .collect();
    unmatched.dedup_by(|a, b| a.name == b.name);
    unmatched.get(unclaimed).copied()
}

/// A name without what often differs between a repository and its package.
fn comparable(name: &str) -> String {
    let name = name.to_lowercase().replace('-', "_");
    name.trim_start_matches("dbt_").to_owned()
}

/// A remote package with the version that is asked for.
struct Pin {
    source: String,
    version: Option<String>,
}

impl Pin {
    fn conflicts_with(&self, other: &Self) -> bool {
        self.source == other.source && self.version != other.version
    }
}

/// A revision without packages of its own is compiled with today's, which is wrong if it asked for
/// other versions.
pub fn refuse_other_packages(revision: &Path, today: &Path) -> Result<()> {
    if revision.join(INSTALL_PATH).is_dir() {
        return Ok(());
    }

    for name in ["packages.yml", "dependencies.yml", "package-lock.yml"] {
        let current = pins(today, name)?;
        for earlier in pins(revision, name)? {
            if current.iter().any(|pin| pin.conflicts_with(&earlier)) {
                let message = format!(
                    "{name} asks for other versions than it did in the base revision, whose packages are not at hand"
                );
                let help = "leave out --base, and compare with snapshots that were taken before the upgrade";
                return Err(Diagnostic::fatal(message).help(help));
            }
        }
    }
    Ok(())
}

fn pins(dir: &Path, file_name: &str) -> Result<Vec<Pin>> {
    let Some((_, yaml)) = read_yaml(&dir.join(file_name), file_name)? else {
        return Ok(vec![]);
    };

    let mut pins = vec![];
    for entry in yaml.list("packages") {
        if let Some(source) = entry.text("package").or(entry.text("git")) {
            let version = entry.text("version").or(entry.text("revision"));
            pins.push(Pin { source, version });
        }
    }
    Ok(pins)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jinja::record;

    #[test]
    fn a_remote_name_leaves_out_the_token() {
        let fields = record([("git", "https://token@example.com/team/tools.git/".into())]);
        assert_eq!(remote_name(&fields), "tools");
    }

    #[test]
    fn a_package_under_another_name_answers_one_declaration() {
        let remote = ["dbt-Utils", "first", "second"].map(|name| Remote {
            name: name.into(),
            missing: Diagnostic::error("missing"),
        });
        let names = ["shop", "dbt_utils", "renamed"].map(comparable);

        assert_eq!(first_missing(&remote, &names, 1).unwrap().name, "second");
        assert!(first_missing(&remote[..2], &names, 1).is_none());
    }
}
