//! Leaving a seed's table alone while it is as the same file left it.

use super::block::{Block, Handover};
use super::routines::{self, Name};
use super::{Postgres, hook_words};
use crate::dialect::{Part, standard};
use crate::ir::{Build, Rows};

impl Block<'_> {
    pub fn build_seed(&mut self, build: &Build, rows: &Rows) {
        let Some(checksum) = self.checksum_of_load(build, rows) else {
            return self.build_beside(build);
        };

        if !rows.is_refreshed {
            self.declare("kept", "jsonb");
            self.call_with_checksum("if", Name::HasSeed, &checksum);
            self.more(" then\n");
            self.depth += 1;
            self.assign("kept", Name::KeepInPlace, &["target"]);
            self.depth -= 1;
            self.line("else");
            self.depth += 1;
        }

        self.build_beside(build);
        self.call_with_checksum("call", Name::MarkSeed, &checksum);
        self.more(";\n");

        if !rows.is_refreshed {
            self.depth -= 1;
            self.line("end if;");
        }
    }

    /// Snapshots have the rows themselves, and must not change with each release.
    fn call_with_checksum(&mut self, verb: &str, routine: Name, checksum: &str) {
        self.start_call(verb, routine, &["target"]);
        self.body.parts.push(Part::Incidental {
            written: format!(", '{checksum}'"),
            recorded: ", '<checksum>'",
        });
        self.more(")");
    }

    /// Covers all in the script that decides the table. There is none if a second run of the same
    /// script could end otherwise on a new table than on the old one.
    fn checksum_of_load(&self, build: &Build, rows: &Rows) -> Option<String> {
        let has_only_rows = self.handover == Handover::AfterGrants
            && !hook_words::has_later_hooks(self.plan)
            && build.indexes.is_empty()
            && !build.unlogged;
        if !has_only_rows {
            return None;
        }

        // A file that cannot be read is reported when its rows are written.
        let width = rows.types.len();
        if rows.csv.names_the_clock(&rows.converted, width).ok()? {
            return None;
        }

        let columns = standard::table_elements(&Postgres, &build.definition.as_ref()?.columns, &[]);
        let release = env!("CARGO_PKG_VERSION");
        let besides = format!(
            "{release} {} {columns} {:?}",
            routines::version(),
            rows.types
        );
        rows.csv.checksum(&besides).ok()
    }
}
