//! Finding and reading the files of a package.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Package, mapping};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, SourceFile};
use crate::jinja::{Fields, Render, Value};
use crate::limits;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Model,
    PythonModel,
    Macros,
    Test,
    Snapshots,
    Seed,
    /// Rows for a unit test.
    Fixture,
    Properties,
    Docs,
}

/// Each setting that lists folders, with its default.
const FOLDERS: [(&str, &str); 7] = [
    ("macro-paths", "macros"),
    ("model-paths", "models"),
    ("seed-paths", "seeds"),
    ("snapshot-paths", "snapshots"),
    ("test-paths", "tests"),
    ("analysis-paths", "analyses"),
    ("docs-paths", "docs"),
];

#[derive(Debug)]
pub struct File {
    pub role: Role,
    pub on_disk: PathBuf,
    /// From the package's folder.
    pub path: String,
    /// Where the part below `models/` or its like starts in `path`.
    below: usize,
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

    /// Those between `models/` or its like and the file.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.path[self.below..]
            .rsplit_once('/')
            .into_iter()
            .flat_map(|(folders, _)| folders.split('/'))
    }
}

/// A text file with its byte-order mark removed and its lines ending in LF.
pub fn read_text(path: &Path, shown: &str, most_bytes: u64) -> Result<String> {
    use std::io::Read;
    let unreadable = |error| Diagnostic::io("read", path, error);
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    let mut bytes = Vec::with_capacity(size.min(most_bytes) as usize + 1);
    if size > most_bytes
        || file
            .take(most_bytes + 1)
            .read_to_end(&mut bytes)
            .map_err(unreadable)? as u64
            > most_bytes
    {
        return Err(Diagnostic::error(format!(
            "{shown} is larger than {} MiB",
            most_bytes >> 20
        )));
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = SourceFile {
            path: shown.into(),
            text: String::from_utf8_lossy(valid).into(),
            private: true,
        };
        Diagnostic::error("this file is not UTF-8")
            .at(Arc::new(line).at(valid.len()..valid.len()))
            .help("save it with the UTF-8 encoding")
    })?;
    let plain = !text.starts_with('\u{feff}') && !text.contains('\r');
    Ok(if plain {
        text
    } else {
        text.trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n")
    })
}

pub(super) fn read_all(
    packages: &mut [Package],
    render: &Render,
    diagnostics: &Diagnostics,
) -> Result<()> {
    for package in packages {
        let found = find(package, render)?;
        let read = |(role, on_disk, path, below): Found| {
            let shown = format!("{}{path}", package.prefix);
            let text = if role == Role::Seed {
                String::new()
            } else {
                read_text(&on_disk, &shown, limits::FILE_BYTES)?
            };
            let source = SourceFile::new(shown, text);
            let yaml = if role == Role::Properties {
                mapping(&source)?
            } else {
                Value::UNDEFINED
            };
            Ok(File {
                role,
                on_disk,
                path,
                below,
                source,
                yaml,
            })
        };
        package.files = found
            .into_par_iter()
            .filter_map(|found| diagnostics.keep(read(found)))
            .collect();
    }
    Ok(())
}

/// A file's role, its place on disk, its path in the package, and [`File::below`].
type Found = (Role, PathBuf, String, usize);

fn find(package: &Package, render: &Render) -> Result<Vec<Found>> {
    let ignore_file = package.dir.join(".dbtignore");
    let mut ignored = ignore::gitignore::GitignoreBuilder::new("");
    if ignore_file.is_file() {
        for line in read_text(&ignore_file, ".dbtignore", limits::FILE_BYTES)?.lines() {
            ignored
                .add_line(None, line)
                .map_err(|error| Diagnostic::error(format!(".dbtignore: {error}")))?;
        }
    }
    let ignored = ignored
        .build()
        .map_err(|error| Diagnostic::error(format!(".dbtignore: {error}")))?;

    let mut found = vec![];
    for (key, default) in FOLDERS {
        let listed = package.setting(key, render)?.map(|folders| {
            folders
                .items()
                .iter()
                .map(Value::to_string)
                .collect::<Vec<_>>()
        });
        for folder in listed.unwrap_or_else(|| {
            if key == "docs-paths" {
                vec![]
            } else {
                vec![default.into()]
            }
        }) {
            let root = package.dir.join(&folder);
            let prefix: String = folder
                .split(['/', '\\'])
                .filter(|part| !matches!(*part, "" | "."))
                .map(|part| format!("{part}/"))
                .collect();
            // Editors leave their copies and locks under such names.
            let walk = walkdir::WalkDir::new(&root)
                .follow_links(true)
                .min_depth(1)
                .into_iter();
            for entry in walk.filter_entry(|entry| !is_stray(entry.file_name())) {
                let entry = match entry {
                    Ok(entry) => entry,
                    Err(error)
                        if error.depth() == 0 && !root.exists()
                            || error.path().and_then(Path::file_name).is_some_and(is_stray) =>
                    {
                        continue;
                    }
                    Err(error) => return Err(Diagnostic::io("read", &root, error)),
                };
                let below = entry
                    .path()
                    .strip_prefix(&root)
                    .unwrap_or(entry.path())
                    .to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/");
                let path = format!("{prefix}{below}");
                let wanted = entry.file_type().is_file()
                    && (ignored.is_empty()
                        || !ignored
                            .matched_path_or_any_parents(&path, false)
                            .is_ignore());
                found.extend(
                    role(key, &below)
                        .filter(|_| wanted)
                        .map(|role| (role, entry.into_path(), path, prefix.len())),
                );
            }
        }
    }
    found.sort_by(|a: &Found, b| a.2.cmp(&b.2));
    found.dedup_by(|a, b| a.2 == b.2 && a.0 == b.0);
    Ok(found)
}

fn is_stray(name: &std::ffi::OsStr) -> bool {
    matches!(name.as_encoded_bytes().first(), Some(b'.' | b'#' | b'~'))
}

fn role(key: &str, path: &str) -> Option<Role> {
    Some(
        match (key, path.rsplit_once('.')?.1.to_ascii_lowercase().as_str()) {
            (_, "md") => Role::Docs,
            ("docs-paths", _) => return None,
            (_, "yml" | "yaml") => Role::Properties,
            ("macro-paths", "sql") => Role::Macros,
            ("model-paths", "sql") => Role::Model,
            ("model-paths", "py") => Role::PythonModel,
            ("seed-paths", "csv") => Role::Seed,
            ("snapshot-paths", "sql") => Role::Snapshots,
            ("test-paths", "sql") if path.starts_with("generic/") => Role::Macros,
            ("test-paths", "sql" | "csv") if path.starts_with("fixtures/") => Role::Fixture,
            ("test-paths", "sql") => Role::Test,
            _ => return None,
        },
    )
}
