//! Finding and reading the files of a package.

use std::ffi::OsStr;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::dbtignore::Ignored;
use super::{Package, mapping, read_text};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, SourceFile};
use crate::jinja::{Fields, Render, Value};
use crate::limits;
use crate::machine::{self, ITEMS_PER_TASK};

/// What a file is to dbt, which follows from its folder and its extension.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Model,
    PythonModel,
    Function,
    /// A function in this language.
    ForeignFunction(&'static str),
    Macros,
    Test,
    Snapshots,
    Analysis,
    Seed,
    /// Rows for a unit test.
    Fixture,
    Properties,
    Docs,
}

/// Each setting that lists folders, with its default if it has one.
const FOLDERS: [(&str, Option<&str>); 8] = [
    ("macro-paths", Some("macros")),
    ("model-paths", Some("models")),
    ("seed-paths", Some("seeds")),
    ("snapshot-paths", Some("snapshots")),
    ("test-paths", Some("tests")),
    ("function-paths", Some("functions")),
    ("analysis-paths", Some("analyses")),
    ("docs-paths", None),
];

#[derive(Debug)]
pub struct File {
    pub role: Role,
    pub on_disk: PathBuf,
    /// Its path from the package's folder.
    pub path: String,
    /// Where the part below `models/` or its like starts in `path`.
    pub below: usize,
    /// A seed's text is left on disk.
    pub source: Arc<SourceFile>,
    /// The content of a properties file.
    pub yaml: Value,
}

impl File {
    pub fn stem(&self) -> &str {
        let name = self.path.rsplit('/').next().unwrap_or(&self.path);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    /// The folders between `models/` or its like and the file.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        let mut parts = self.path[self.below..].split('/');
        let _file_name = parts.next_back();
        parts
    }

    /// Reads a file that [`find`] gave.
    fn read(found: Found, package: &Package) -> Result<Self> {
        let Found {
            role,
            on_disk,
            path,
            below,
        } = found;
        let shown = format!("{}{path}", package.prefix);
        let text = match role {
            Role::Seed => String::new(),
            _ => read_text(&on_disk, &shown, limits::FILE_BYTES)?,
        };

        let source = SourceFile::new(shown, text);
        if matches!(role, Role::Macros | Role::Snapshots) {
            refuse_nul(&source)?;
        }
        let yaml = match role {
            Role::Properties => mapping(&source)?,
            _ => Value::UNDEFINED,
        };
        Ok(Self {
            role,
            on_disk,
            path,
            below,
            source,
            yaml,
        })
    }
}

/// UTF-16 can pass for UTF-8 that is full of NUL characters, in which no block would be found.
fn refuse_nul(source: &Arc<SourceFile>) -> Result<()> {
    let Some(at) = source.text.find('\0') else {
        return Ok(());
    };
    Err(Diagnostic::error("this file is not UTF-8 text")
        .at(source.at(at..at))
        .help("save it with the UTF-8 encoding"))
}

/// A [`File`] that is not read yet.
struct Found {
    role: Role,
    on_disk: PathBuf,
    path: String,
    below: usize,
}

/// Gives each package its files. One that cannot be read is reported and left out.
pub(super) fn read_all(
    packages: &mut [Package],
    render: &Render,
    diagnostics: &Diagnostics,
) -> Result<()> {
    let mut found = vec![];
    for package in &*packages {
        found.push(find(package, render)?);
    }
    machine::expect_files(found.iter().map(Vec::len).sum());

    let read_package = |(package, found): (&mut Package, Vec<Found>)| {
        package.files = found
            .into_par_iter()
            .with_max_len(ITEMS_PER_TASK)
            .filter_map(|found| diagnostics.keep(File::read(found, package)))
            .collect();
    };
    packages.par_iter_mut().zip(found).for_each(read_package);
    Ok(())
}

/// The files of a package, in the order of their paths.
fn find(package: &Package, render: &Render) -> Result<Vec<Found>> {
    let ignored = Ignored::read(&package.dir, &package.prefix)?;

    let mut found = vec![];
    for (key, default) in FOLDERS {
        if let Some(listed) = listed_folders(package, key, render)? {
            for folder in listed.items() {
                found.extend(walk(&package.dir, key, &folder.to_string())?);
            }
        } else if let Some(folder) = default {
            found.extend(walk(&package.dir, key, folder)?);
        }
    }

    found.retain(|file| !ignored.has(&file.path));
    // Two settings may list the same folder.
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found.dedup_by(|a, b| a.path == b.path && a.role == b.role);
    Ok(found)
}

/// The folders that a setting lists, under its name or under the name that it had before dbt 1.0.
fn listed_folders(package: &Package, key: &str, render: &Render) -> Result<Option<Value>> {
    let listed = package.setting(key, render)?;
    let older_key = match key {
        "model-paths" => "source-paths",
        "seed-paths" => "data-paths",
        _ => return Ok(listed),
    };

    let older = package.setting(older_key, render)?;
    if listed.is_some() && older.is_some() {
        let message = format!("`{older_key}` is the older name of `{key}`, and both are set");
        let place = package.place_of(older_key);
        return Err(Diagnostic::error(message)
            .at(place)
            .help(format!("keep only `{key}`")));
    }
    Ok(listed.or(older))
}

/// The files in one of the folders that the setting `key` lists. The folder need not exist.
fn walk(package_dir: &Path, key: &str, folder: &str) -> Result<Vec<Found>> {
    let root = package_dir.join(folder);
    let prefix = path_prefix(folder);
    let entries = WalkDir::new(&root)
        .follow_links(true)
        .min_depth(1)
        .into_iter()
        .filter_entry(|entry| !is_stray(entry.file_name()));

    let mut found = vec![];
    for entry in entries {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.depth() == 0 && !root.exists() => continue,
            // An editor's lock may be a link to nothing, which fails before it is filtered out.
            Err(error) if error.path().and_then(Path::file_name).is_some_and(is_stray) => continue,
            Err(error) => return Err(Diagnostic::io("read", &root, error)),
        };

        let relative = entry.path().strip_prefix(&root).unwrap_or(entry.path());
        let relative = relative.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        if entry.file_type().is_file()
            && let Some(role) = role(key, &relative)
        {
            found.push(Found {
                role,
                on_disk: entry.into_path(),
                path: format!("{prefix}{relative}"),
                below: prefix.len(),
            });
        }
    }
    Ok(found)
}

/// A folder as it stands at the start of its files' paths, on every platform.
fn path_prefix(folder: &str) -> String {
    let mut prefix = String::new();
    for part in folder.split(['/', '\\']) {
        if !matches!(part, "" | ".") {
            prefix.push_str(part);
            prefix.push('/');
        }
    }
    prefix
}

/// Editors leave their copies and locks under such names.
fn is_stray(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes().first(), Some(b'.' | b'#' | b'~'))
}

/// The role of a file at `path` below a folder that the setting `key` lists.
fn role(key: &str, path: &str) -> Option<Role> {
    let (_, extension) = path.rsplit_once('.')?;
    let role = match (key, extension.to_ascii_lowercase().as_str()) {
        (_, "md") => Role::Docs,
        ("docs-paths", _) => return None,
        (_, "yml" | "yaml") => Role::Properties,
        ("macro-paths", "sql") => Role::Macros,
        ("model-paths", "sql") => Role::Model,
        ("model-paths", "py") => Role::PythonModel,
        ("function-paths", "sql") => Role::Function,
        ("function-paths", "py") => Role::ForeignFunction("Python"),
        ("function-paths", "js") => Role::ForeignFunction("JavaScript"),
        ("analysis-paths", "sql") => Role::Analysis,
        ("seed-paths", "csv") => Role::Seed,
        ("snapshot-paths", "sql") => Role::Snapshots,
        ("test-paths", "sql") if path.starts_with("generic/") => Role::Macros,
        ("test-paths", "sql" | "csv") if path.starts_with("fixtures/") => Role::Fixture,
        ("test-paths", "sql") => Role::Test,
        _ => return None,
    };
    Some(role)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_and_the_extension_give_the_role() {
        assert_eq!(role("model-paths", "staging/a.SQL"), Some(Role::Model));
        assert_eq!(role("test-paths", "generic/a.sql"), Some(Role::Macros));
        assert_eq!(role("test-paths", "fixtures/a.csv"), Some(Role::Fixture));
        assert_eq!(role("docs-paths", "a.yml"), None);
        assert_eq!(role("model-paths", "README"), None);
    }

    #[test]
    fn a_folder_has_one_spelling() {
        assert_eq!(path_prefix("./dbt\\models/"), "dbt/models/");
        assert_eq!(path_prefix("."), "");
    }
}
