//! What one script's renders have asked of the catalog. A staged run makes that script's probe from it.

use super::Session;
use crate::catalog::Catalog;
use crate::sql::Relation;

#[derive(Debug, Default, Clone)]
pub struct Inquiry {
    /// A probe may change what the renders gave, whether that is SQL or an error.
    pub is_open: bool,
    /// Those that were looked up, with or without success. Only a staged compile lists them.
    pub relations: Vec<Relation>,
    /// A template seems to walk all the relations of the project.
    pub walks_project: bool,
}

impl Session {
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub fn inquiry(&self) -> Inquiry {
        self.state().inquiry.clone()
    }

    /// Notes that the catalog lacks something that the render needs.
    pub fn lack_answer(&self) {
        self.state().inquiry.is_open = true;
    }

    pub fn ask_about(&self, relation: &Relation) {
        self.state().inquiry.relations.push(relation.clone());
    }

    pub fn ask_about_project(&self) {
        self.state().inquiry.walks_project = true;
    }
}
