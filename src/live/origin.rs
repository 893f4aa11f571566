//! Where a template asks each query that the probe answers. A stale answer's message names that place.

use super::Session;
use crate::diagnostic::{Diagnostic, Location, Result};

impl Session {
    /// Finds the places of the queries that have just got their answers. A render tells where it is
    /// only when it fails, so it is made to fail at each. `template` is the place of last resort.
    pub(super) fn find_origins<T>(
        &self,
        template: &Location,
        mut render: impl FnMut() -> Result<T>,
    ) {
        let state = self.state();
        let is_new = |sql: &&String| !state.origins.contains_key(*sql);
        let queries: Vec<String> = state.answered.iter().filter(is_new).cloned().collect();
        drop(state);

        for sql in queries {
            self.state().refused = Some((sql.clone(), Diagnostic::error("the query is here")));
            let error = self.replay(&mut render).err();

            let mut state = self.state();
            let was_reached = state.refused.take().is_none();
            let origin = error.filter(|_| was_reached).and_then(|it| origin_of(&it));
            let origin = origin.unwrap_or_else(|| file_and_line(template));
            state.origins.insert(sql, origin);
        }
    }
}

/// The line of the template, and that of the macro if one asks for it. The macro's file goes without
/// its folders, since some engines cut a long message.
fn origin_of(error: &Diagnostic) -> Option<String> {
    let asked_at = file_and_line(error.location.as_ref()?);
    let outermost_call = error.notes.iter().rev().find_map(|(_, at)| at.as_ref());
    Some(match outermost_call {
        Some(call) => {
            let (_, in_macro) = asked_at.rsplit_once('/').unwrap_or(("", &asked_at));
            format!("{} (in {in_macro})", file_and_line(call))
        }
        None => asked_at,
    })
}

fn file_and_line(place: &Location) -> String {
    format!("{}:{}", place.file.path, place.line_number())
}
