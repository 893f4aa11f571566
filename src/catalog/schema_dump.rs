//! A catalog in the form of SQL, such as the output of `pg_dump --schema-only`.
//!
//! A dump describes its schemas in full, so a relation that it lacks does not exist.

use std::sync::Arc;

use super::{Catalog, Listed, dump};
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::sql::Syntax;

pub(super) fn read(file: &Arc<SourceFile>, syntax: &Syntax, home: &str) -> Result<Catalog> {
    let dumped = dump::read(&file.text, syntax)
        .map_err(|fault| Diagnostic::error(fault.message).at(file.at(fault.span)))?;
    if dumped.relations.iter().all(|it| it.kind.is_none()) {
        let message = "the catalog has no CREATE TABLE statement";
        return Err(Diagnostic::error(message).at(file.start()));
    }
    if is_cut_short(&file.text) {
        return Err(Diagnostic::error("the schema dump is cut short").at(file.start()));
    }

    let mut catalog = Catalog::default();
    for created in dumped.types {
        catalog.types.insert(created.name, created.base);
    }
    for mut relation in dumped.relations {
        if relation.kind.is_none() {
            continue;
        }

        let name = relation.name.pop().unwrap_or_default();
        let schema = relation.name.last().map_or(home, String::as_str);
        let listed = Listed {
            kind: relation.kind,
            columns: relation.columns,
        };

        catalog.add(schema, &name, listed, syntax);
        catalog
            .whole_schemas
            .insert(syntax.comparable(schema).into_owned());
    }
    Ok(catalog)
}

/// Whether the text has the comment that opens a tool's dump, but not the one that closes it.
/// Such a file would otherwise pass for a database without the later tables.
fn is_cut_short(text: &str) -> bool {
    text.contains("database dump\n") && !text.contains("dump complete")
}

#[cfg(test)]
mod tests {
    use crate::catalog::tests::{described, parse};

    #[test]
    fn a_dump_speaks_for_the_whole_of_its_schemas_only() {
        let catalog = parse("create table t (a int); create table app.u (like t);").unwrap();

        assert_eq!(described(&catalog, "home", "t"), "table (a integer)");
        assert_eq!(described(&catalog, "app", "u"), "table");
        assert_eq!(described(&catalog, "app", "t"), "absent");
        assert_eq!(described(&catalog, "other", "t"), "unknown");
    }

    #[test]
    fn a_dump_without_its_last_comment_is_refused() {
        let start = "-- PostgreSQL database dump\ncreate table t (a int);\n";
        assert_eq!(
            parse(start).unwrap_err().message,
            "the schema dump is cut short"
        );
        assert!(parse(&format!("{start}-- PostgreSQL database dump complete\n")).is_ok());
    }
}
