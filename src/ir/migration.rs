//! The steps of a migration. Each says what it assumes of the database, so that it can run twice.

use super::{Constraint, Index};
use crate::sql::{ColumnType, Columns, Relation, RelationKind};

#[derive(Debug, Default)]
pub struct Migration {
    pub alterations: Vec<Alteration>,
    /// What the script does not do, each in a sentence with the reason.
    pub left: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Alteration {
    /// What it does, in a line.
    pub summary: String,
    pub refusals: Vec<Refusal>,
    /// The action is passed over unless all of these hold.
    pub when: Vec<Fact>,
    pub action: Option<Action>,
    /// The project's indexes on the relations that it alters. An engine on which they would be in
    /// the way, or be doubled later, drops them. A later step makes them again.
    pub indexes: Vec<(Relation, String)>,
    /// Is recorded even if the action is passed over, since what is built later needs no action.
    pub mark: Option<Mark>,
}

/// Fails the migration if all the facts hold.
#[derive(Debug)]
pub struct Refusal {
    pub when: Vec<Fact>,
    pub message: String,
}

#[derive(Debug, Clone)]
pub enum Fact {
    Exists(Relation),
    Missing(Relation),
    /// It exists, but is not of this kind.
    OtherKind(Stored),
    HasColumn(Relation, String),
    LacksColumn(Relation, String),
    /// The first column stands before the second.
    Precedes(Relation, String, String),
    Unmarked(Mark),
    /// A view names the relation, and the column if there is one. Those in `except` do not count.
    Read {
        relation: Relation,
        column: Option<String>,
        except: Vec<Relation>,
    },
}

#[derive(Debug)]
pub enum Action {
    RenameRelations(Renames<Stored>),
    RenameColumns(Relation, Renames<String>),
    AddColumn(Relation, String, ColumnType),
    DropColumn(Relation, String),
    /// Unless the table has it. The columns are the table's, as far as they are known.
    AddIndex(Relation, Index, Columns),
    /// Unless the table has it.
    AddConstraint(Relation, Constraint),
    SetNotNull(Relation, String),
    Drop(Stored),
}

#[derive(Debug, Clone)]
pub struct Stored {
    pub relation: Relation,
    pub kind: RelationKind,
}

/// Old and new names that pass from one to the next. Each pair takes the name that the pair before
/// it gives up.
#[derive(Debug)]
pub struct Renames<T> {
    pub pairs: Vec<(T, T)>,
    /// A free name, if the first pair takes the name that the last gives up.
    pub spare: Option<T>,
}

impl<T> Renames<T> {
    /// In an order in which each new name is free.
    pub fn one_by_one(&self) -> Vec<(&T, &T)> {
        let mut moves: Vec<(&T, &T)> = self.pairs.iter().map(|(old, new)| (old, new)).collect();
        if let (Some(spare), Some((_, new))) = (&self.spare, self.pairs.first()) {
            moves[0].1 = spare;
            moves.push((spare, new));
        }
        moves
    }
}

/// A row that says that some renames are done, where the names alone cannot tell, as after a swap.
#[derive(Debug, Clone)]
pub struct Mark {
    pub table: Relation,
    /// A digest of the names. The table has one row for each.
    pub subject: String,
    /// A digest of the project that the renames started from.
    pub origin: String,
}

impl Action {
    /// Every relation that it changes, under each name.
    pub fn relations(&self) -> Vec<&Relation> {
        match self {
            Self::RenameRelations(renames) => {
                let pairs = renames.pairs.iter();
                pairs
                    .flat_map(|(old, new)| [&old.relation, &new.relation])
                    .collect()
            }
            Self::RenameColumns(table, _)
            | Self::AddColumn(table, ..)
            | Self::DropColumn(table, _)
            | Self::AddIndex(table, ..)
            | Self::AddConstraint(table, _)
            | Self::SetNotNull(table, _) => vec![table],
            Self::Drop(stored) => vec![&stored.relation],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swap_goes_through_the_spare_name() {
        let swap = Renames {
            pairs: vec![("b", "a"), ("a", "b")],
            spare: Some("x"),
        };

        assert_eq!(
            swap.one_by_one(),
            [(&"b", &"x"), (&"a", &"b"), (&"x", &"a")]
        );
    }
}
