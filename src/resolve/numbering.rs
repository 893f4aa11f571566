//! The names that an engine gives to columns that would otherwise share one.

use rustc_hash::FxHashMap;

use super::resolver::Resolver;
use super::table::{Draft, Kind, Read, TableId, UNKNOWN_NAME, Value};
use crate::sql::{Column, Numbering};

/// The last number after a colon that is not random.
const LAST_COLON_NUMBER: usize = 4;

/// The names that are taken, in lower case, each with the last number that was put after it.
type Taken = FxHashMap<String, usize>;

impl Resolver<'_> {
    /// A query's table as a subquery, a CTE or a stored relation has it.
    pub fn with_distinct_names(&mut self, id: TableId) -> TableId {
        let Some(numbering) = self.syntax.shapes.numbering else {
            return id;
        };
        if !self[id].columns.has_repeats(self.syntax) {
            return id;
        }

        let mut draft = Draft::new();
        self.copy_columns(id, &[], &mut draft);
        let mut taken = Taken::default();
        for position in 0..draft.columns.len() {
            let Column { name, data_type } = draft.columns[position].clone();
            let name = free_name(&name, numbering, &mut taken);
            let column = Column {
                name: name.as_deref().unwrap_or(UNKNOWN_NAME).into(),
                data_type,
            };
            draft.replace(position, column, Value::Copied(id, position));
        }
        self.add(draft.finish(Kind::Other, vec![Read::Rows(id)]))
    }
}

/// Takes the name, or else the first numbered form of it that is free.
fn free_name(name: &str, numbering: Numbering, taken: &mut Taken) -> Option<String> {
    if name == UNKNOWN_NAME {
        return None;
    }

    let key = name.to_ascii_lowercase();
    let mut number = taken.get(&key).copied().unwrap_or(0);
    let mut candidate = name.to_owned();
    while taken.contains_key(&candidate.to_ascii_lowercase()) {
        number += 1;
        candidate = match numbering {
            Numbering::Underscore => format!("{name}_{number}"),
            Numbering::Colon if number > LAST_COLON_NUMBER => return None,
            Numbering::Colon => {
                let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
                format!("{}:{number}", stem.strip_suffix(':').unwrap_or(name))
            }
        };
    }

    taken.insert(candidate.to_ascii_lowercase(), 0);
    taken.insert(key, number);
    Some(candidate)
}
