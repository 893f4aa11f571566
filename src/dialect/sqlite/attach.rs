//! Each schema but `main` is a file, which a session has to attach.
//! <https://www.sqlite.org/lang_attach.html>

use std::collections::BTreeSet;

use super::Sqlite;
use crate::dialect::{Dialect, ProfileFields};
use crate::ir::Setting;

/// The name of the setting that holds the folder for all schemas with no file of their own.
const FOLDER: &str = "";

/// Where the profile puts the schemas, in dbt-sqlite's fields. Each setting is a schema and its
/// file, but for [`FOLDER`].
///
/// A path that reads a secret or an unset variable is empty. The client has to attach that schema,
/// since the folder's file of its name would be another one.
pub(super) fn files_of(profile: &dyn ProfileFields) -> Vec<Setting> {
    let mut files = vec![];
    for entry in profile.entries("schemas_and_paths").unwrap_or_default() {
        files.push(Setting {
            name: entry.name,
            value: entry.value.unwrap_or_default(),
        });
    }

    if let Ok(Some(folder)) = profile.text("schema_directory") {
        files.push(Setting {
            name: FOLDER.to_owned(),
            value: folder,
        });
    }
    files
}

/// An ATTACH for each of the schemas that the profile has a place for.
pub(super) fn statements(files: &[Setting], schemas: &mut dyn Iterator<Item = &str>) -> String {
    let attached: BTreeSet<&str> = schemas
        .filter(|schema| !matches!(*schema, "main" | "temp"))
        .collect();

    let mut statements = String::new();
    for schema in attached {
        if let Some(path) = path_of(schema, files)
            && !path.is_empty()
        {
            let path = Sqlite.literal(&path);
            let schema = Sqlite.syntax().quoted(schema);
            statements += &format!("attach {path} as {schema};\n");
        }
    }
    statements
}

pub(super) fn path_of(schema: &str, files: &[Setting]) -> Option<String> {
    let setting = |name: &str| files.iter().find(|file| file.name == name);
    if let Some(file) = setting(schema) {
        return Some(file.value.clone());
    }
    Some(format!("{}/{schema}.db", setting(FOLDER)?.value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(name: &str, path: &str) -> Setting {
        Setting {
            name: name.to_owned(),
            value: path.to_owned(),
        }
    }

    #[test]
    fn a_schema_is_attached_once_from_its_file_or_the_folder() {
        let files = [file("raw", "it's.db"), file(FOLDER, "data")];
        let mut schemas = ["raw", "main", "marts", "raw", "temp"].into_iter();
        assert_eq!(
            statements(&files, &mut schemas),
            "attach 'data/marts.db' as \"marts\";\nattach 'it''s.db' as \"raw\";\n"
        );
    }

    #[test]
    fn a_schema_with_no_place_is_left_to_the_client() {
        assert_eq!(statements(&[], &mut ["marts"].into_iter()), "");
    }
}
