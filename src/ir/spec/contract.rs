//! An enforced contract: the columns that a model must have, and the constraints of its table.

use super::Fragment;

#[derive(Debug)]
pub struct Contract {
    pub columns: Vec<ContractColumn>,
    /// Those that the model's entry lists, not a column's.
    pub constraints: Vec<Constraint>,
}

#[derive(Debug)]
pub struct ContractColumn {
    /// As stored.
    pub name: String,
    /// Empty only in a contract that has been refused for that.
    pub data_type: String,
    pub constraints: Vec<Constraint>,
}

#[derive(Debug)]
pub struct Constraint {
    /// As stored.
    pub name: Option<String>,
    /// By stored name.
    pub columns: Vec<String>,
    pub rule: Rule,
}

#[derive(Debug, PartialEq)]
pub enum Rule {
    NotNull,
    /// With any options of the engine's.
    PrimaryKey(Option<Fragment>),
    /// With any options of the engine's.
    Unique(Option<Fragment>),
    Check(Fragment),
    Custom(Fragment),
    ForeignKey {
        /// A table's name, or a call of `ref` or `source`.
        to: String,
        to_columns: Fragment,
    },
    /// A foreign key in the older form, with its table and columns as one piece of SQL.
    References(Fragment),
}

impl Contract {
    fn column_constraints(&self) -> impl Iterator<Item = &Constraint> {
        self.columns.iter().flat_map(|column| &column.constraints)
    }

    /// Those of the columns, and then the model's.
    pub fn all_constraints(&self) -> impl Iterator<Item = &Constraint> {
        self.column_constraints().chain(&self.constraints)
    }

    /// The `to` of each foreign key.
    pub fn foreign_tables(&self) -> Vec<&str> {
        let mut tables = vec![];
        for constraint in self.all_constraints() {
            if let Rule::ForeignKey { to, .. } = &constraint.rule {
                tables.push(to.as_str());
            }
        }
        tables
    }

    pub fn has_constraints(&self) -> bool {
        !self.constraints.is_empty() || self.column_constraints().next().is_some()
    }
}
