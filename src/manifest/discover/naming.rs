//! Naming a node's relation, by dbt's rules or by the project's `generate_*_name` macros.
//!
//! <https://docs.getdbt.com/docs/build/custom-schemas>

use super::Discovery;
use crate::diagnostic::Result;
use crate::jinja::{Map, Render, Value};
use crate::manifest::Node;
use crate::manifest::engine::with_quoting;
use crate::manifest::values::{Form, NodeView};
use crate::sql::Relation;

/// A part of a relation's name.
#[derive(Clone, Copy)]
enum Part {
    Database,
    Schema,
    Alias,
}

impl Part {
    fn config_key(self) -> &'static str {
        match self {
            Self::Database => "database",
            Self::Schema => "schema",
            Self::Alias => "alias",
        }
    }

    fn macro_name(self) -> &'static str {
        match self {
            Self::Database => "generate_database_name",
            Self::Schema => "generate_schema_name",
            Self::Alias => "generate_alias_name",
        }
    }
}

impl Discovery<'_> {
    pub(super) fn name_relation(&self, node: &Node, render: &Render) -> Result<Relation> {
        // Each macro sees the parts that were named before.
        let mut named = self.home.sibling(node.name.clone());
        named.database = self.generate(Part::Database, node, &named, render)?;
        named.schema = self.generate(Part::Schema, node, &named, render)?;
        let identifier = self.generate(Part::Alias, node, &named, render)?;

        // The `target_` keys of older snapshots are taken as they are.
        let settings = &node.settings;
        let quoting = settings.get("quoting").unwrap_or(&Value::UNDEFINED);
        Ok(Relation {
            database: settings.text("target_database").unwrap_or(named.database),
            schema: settings.text("target_schema").unwrap_or(named.schema),
            identifier,
            quoting: with_quoting(self.home.quoting, quoting),
        })
    }

    fn generate(
        &self,
        part: Part,
        node: &Node,
        named: &Relation,
        render: &Render,
    ) -> Result<String> {
        let custom = node.setting(part.config_key()).map(|name| name.to_string());
        let Some(own) = self.library().replacement(&node.package, part.macro_name()) else {
            return Ok(self.by_default(part, node, custom.as_deref().map(str::trim)));
        };

        let mut view = NodeView::of(node, self.surroundings);
        view.relation = named.clone();
        let arguments = vec![custom.into(), view.into_value(Form::Object)];
        let name = render.call(own, arguments, Map::new(), &node.place)?;
        if name.is_none() {
            return Ok(String::new());
        }
        Ok(name.to_string().trim().to_owned())
    }

    fn by_default(&self, part: Part, node: &Node, custom: Option<&str>) -> String {
        match (part, custom) {
            (Part::Database, _) => custom.unwrap_or(&self.home.database).to_owned(),
            (Part::Schema, Some(custom)) => format!("{}_{custom}", self.home.schema),
            (Part::Schema, None) => self.home.schema.clone(),
            (Part::Alias, Some(custom)) if !custom.is_empty() => custom.to_owned(),
            (Part::Alias, _) => match &node.version {
                Some(version) => {
                    let number = version.number.to_string().replace('.', "_");
                    format!("{}_v{number}", node.name)
                }
                None => node.name.clone(),
            },
        }
    }
}
