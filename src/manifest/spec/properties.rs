//! Reading dbt-trino's settings for a table or a view.
//!
//! See <https://docs.getdbt.com/reference/resource-configs/trino-configs>.

use super::reader::{Reader, stored_name};
use crate::dialect::Dialect;
use crate::ir::spec::Spec;
use crate::jinja::Fields;
use crate::sql::RelationKind;

const PROPERTIES: &str = "properties";

/// Each of these settings is short for a property.
const SHORT_FORMS: [(&str, &str); 2] = [("file_format", "format"), ("table_format", "type")];

pub(super) fn read(reader: &mut Reader, dialect: &dyn Dialect, spec: &mut Spec) {
    if spec.builds() == Some(RelationKind::View) {
        if reader.asks_adapter("view_security") {
            let choices = [("definer", false), ("invoker", true)];
            spec.reads_as_invoker = reader.choice("view_security", &choices) == Some(true);
        }
        return;
    }

    // The other values choose how dbt replaces a table, which a script does in one statement.
    spec.skips_existing = spec.is_table_model()
        && reader.asks_adapter("on_table_exists")
        && reader.text("on_table_exists").as_deref() == Some("skip");

    if reader.asks_adapter(PROPERTIES) {
        for (name, value) in reader.mapping(PROPERTIES).entries() {
            let name = stored_name(&name.to_string(), reader.syntax).to_lowercase();
            spec.properties
                .push((name, reader.fragment(PROPERTIES, &value.to_string()).value));
        }
    }
    for (key, property) in SHORT_FORMS {
        if !reader.asks_adapter(key) {
            continue;
        }
        if spec.properties.iter().any(|(name, _)| name == property) {
            reader.refuse(
                key,
                format!("cannot go with `{property}` in `{PROPERTIES}`"),
            );
        }
        let value = dialect.literal(&reader.text(key).unwrap_or_default());
        spec.properties.push((property.to_owned(), value));
    }
}
