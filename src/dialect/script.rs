//! A script's text, in the parts that writers and snapshots treat differently.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::OnceLock;

use super::Client;
use super::rows::Inserts;
use crate::diagnostic::Result;
use crate::ir::{Plan, QueryComment};

/// Fixed SQL that many scripts share.
#[derive(Debug)]
pub struct Routine {
    pub name: &'static str,
    /// As it is before linking, which is how snapshots record it.
    pub source: &'static str,
    link: fn(&str) -> String,
    linked: OnceLock<String>,
}

impl Routine {
    /// `link` makes the [text](Self::text) of the source, once a script needs that.
    pub const fn new(name: &'static str, source: &'static str, link: fn(&str) -> String) -> Self {
        Self {
            name,
            source,
            link,
            linked: OnceLock::new(),
        }
    }

    /// As a standalone script carries it.
    pub fn text(&self) -> &str {
        self.linked.get_or_init(|| (self.link)(self.source))
    }
}

#[derive(Debug)]
pub enum Part {
    Text(String),
    /// Text of which many scripts share one copy.
    Fixed(&'static str),
    /// The user's query.
    Query(String),
    Routine(&'static Routine),
    /// Writes nothing. The script relies on these routines of the installed runtime.
    Calls(Box<[&'static Routine]>),
    /// Text that is no part of what the script does, so that snapshots hold a fixed one instead.
    Incidental {
        written: String,
        recorded: &'static str,
    },
    /// Depends on what else the compile selects, so snapshots leave it out.
    OfSelection(String),
    /// Text that only a run has: commands for the client, or statements for the report.
    InRun(String),
    /// A setting that has to come first in its session. A run has it there instead.
    OpensSession(String),
    /// The statement that follows reads the run's start time or id, which a stream passes in here.
    ReadsRun,
    /// Read from the seed while the script is written.
    Rows(Box<Inserts>),
    /// The start and the end of an atomic unit, where a run puts the client's transaction.
    Begins,
    Commits,
    /// The semicolon after a top-level statement. There a run learns whether the statement failed.
    Ends {
        /// What snapshots hold in its place.
        recorded: &'static str,
    },
}

const STATEMENT_END: &str = ";\n";

impl Part {
    /// With a client, it writes the form that is part of a run.
    pub fn write_to(&self, out: &mut dyn Write, client: Option<&Client>) -> io::Result<()> {
        let text = match (self, client) {
            (Self::Rows(inserts), _) => return inserts.write_to(out),
            (Self::Text(text) | Self::Query(text) | Self::OfSelection(text), _) => text,
            (Self::Incidental { written, .. }, _) => written,
            (Self::Routine(routine), _) => routine.text(),
            (Self::Fixed(text), _) => *text,
            (Self::InRun(text), Some(_)) | (Self::OpensSession(text), None) => text,
            (Self::InRun(_), None) | (Self::OpensSession(_), Some(_)) => "",
            (Self::ReadsRun, Some(client)) => client.pass_run,
            (Self::Begins, Some(client)) => client.transaction[0],
            (Self::Commits, Some(client)) => client.transaction[1],
            (Self::Ends { .. }, Some(client)) => client.statement_end,
            (Self::Ends { .. }, None) => STATEMENT_END,
            (Self::ReadsRun | Self::Begins | Self::Commits, None) | (Self::Calls(_), _) => "",
        };
        out.write_all(text.as_bytes())
    }
}

#[derive(Debug, Default)]
pub struct Script {
    pub parts: Vec<Part>,
}

impl Script {
    pub fn push(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part::Text(last)) => last.push_str(text),
            _ => self.parts.push(Part::Text(text.to_owned())),
        }
    }

    pub fn push_fixed(&mut self, text: &'static str) {
        self.parts.push(Part::Fixed(text));
    }

    /// Ends a top-level statement, whose text has no semicolon or line break after it.
    pub fn end_statement(&mut self) {
        self.parts.push(Part::Ends {
            recorded: STATEMENT_END,
        });
    }

    /// Adds text that snapshots leave out.
    pub fn push_incidental(&mut self, written: String) {
        if !written.is_empty() {
            self.parts.push(Part::Incidental {
                written,
                recorded: "",
            });
        }
    }

    /// Adds a statement with the plan's query comment, and no semicolon.
    pub fn push_commented(&mut self, plan: &Plan, statement: &str) {
        let comment = plan.query_comment.as_ref();
        let [before, after] = comment.map(QueryComment::around).unwrap_or_default();
        self.push_incidental(before);
        self.push(statement);
        self.push_incidental(after);
    }

    pub fn append(&mut self, other: Script) {
        for part in other.parts {
            match (self.parts.last_mut(), part) {
                (Some(Part::Text(last)), Part::Text(text)) => last.push_str(&text),
                (_, part) => self.parts.push(part),
            }
        }
    }

    /// The same script, in which snapshots leave out `word` wherever our own text has it.
    #[must_use]
    pub fn with_incidental(self, word: &str) -> Self {
        let mut script = Self::default();
        for part in self.parts {
            let Part::Text(text) = &part else {
                script.parts.push(part);
                continue;
            };
            for (at, piece) in text.split(word).enumerate() {
                if at > 0 {
                    script.parts.push(Part::Incidental {
                        written: word.to_owned(),
                        recorded: "",
                    });
                }
                script.push(piece);
            }
        }
        script
    }

    /// Gives back the spare room of a finished script. The allocator does not shrink a block that is
    /// half full, so the texts are copied.
    pub fn compact(&mut self) {
        for part in &mut self.parts {
            if let Part::Text(text) | Part::Query(text) = part
                && text.capacity() > text.len()
            {
                *text = text.as_str().to_owned();
            }
        }
        self.parts = self.parts.drain(..).collect();
    }

    pub fn needs_runtime(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Calls(_)))
    }

    pub fn differs_in_run(&self) -> bool {
        let differs = |part: &Part| matches!(part, Part::InRun(_) | Part::OpensSession(_));
        self.parts.iter().any(differs)
    }

    /// What it needs at the start of its session.
    pub fn session_settings(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::OpensSession(text) => Some(text.as_str()),
            _ => None,
        })
    }

    pub fn reads_run(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::ReadsRun))
    }

    /// Whether any text but routines and rows contains `wanted`.
    pub fn contains(&self, wanted: &str) -> bool {
        self.parts.iter().any(|part| match part {
            Part::Text(text)
            | Part::Query(text)
            | Part::OfSelection(text)
            | Part::OpensSession(text) => text.contains(wanted),
            Part::Fixed(text) => text.contains(wanted),
            Part::Rows(inserts) => inserts.head.contains(wanted),
            Part::Routine(_)
            | Part::Calls(_)
            | Part::Incidental { .. }
            | Part::ReadsRun
            | Part::InRun(_)
            | Part::Begins
            | Part::Commits
            | Part::Ends { .. } => false,
        })
    }

    pub fn is_one_transaction(&self) -> bool {
        match &self.parts[..] {
            [Part::Begins, inside @ .., Part::Commits] => {
                !inside.iter().any(|part| matches!(part, Part::Commits))
            }
            _ => false,
        }
    }

    pub fn has_several_statements(&self) -> bool {
        let is_end = |part: &&Part| matches!(part, Part::Ends { .. });
        self.parts.iter().filter(is_end).count() > 1
    }

    /// The first character that depends on the client's encoding, with a seed's rows counted in.
    pub fn first_beyond_ascii(&self) -> Result<Option<char>> {
        let first_in = |text: &str| {
            if text.is_ascii() {
                None
            } else {
                text.chars().find(|c| !c.is_ascii())
            }
        };

        for part in &self.parts {
            let mut found = None;
            match part {
                Part::Text(text) | Part::Query(text) => found = first_in(text),
                Part::Fixed(text) => found = first_in(text),
                Part::Rows(inserts) if !is_ascii_file(&inserts.rows.csv.on_disk) => {
                    inserts.rows.csv.read(|record, _| {
                        found = found.or_else(|| first_in(record.as_slice()));
                        Ok(())
                    })?;
                }
                _ => {}
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// With a client, it writes the form that is part of a run.
    pub fn write_to(&self, out: &mut dyn Write, client: Option<&Client>) -> io::Result<()> {
        self.parts
            .iter()
            .try_for_each(|part| part.write_to(out, client))
    }
}

/// Much quicker than parsing the file. One that cannot be read counts as not ASCII, and the parser
/// then says why.
fn is_ascii_file(path: &Path) -> bool {
    let Ok(mut file) = File::open(path) else {
        return false;
    };
    let mut buffer = vec![0; 64 << 10];
    loop {
        match file.read(&mut buffer) {
            Ok(0) => return true,
            Ok(length) if buffer[..length].is_ascii() => {}
            _ => return false,
        }
    }
}

/// A dollar quote that nothing in the text can close.
pub(super) fn dollar_tag(word: &str, contains: impl Fn(&str) -> bool) -> String {
    let mut tag = format!("${word}");
    while contains(&tag) {
        tag = format!("${word}_{}", &crate::sql::digest(&tag)[..8]);
    }
    tag + "$"
}

/// A `strftime` format in an engine's own notation: `fields` are for `%Y %m %d %H %M %S %f`.
pub(super) fn time_format(
    format: &str,
    fields: [&str; 7],
    literal: impl Fn(char) -> String,
) -> String {
    let mut text = String::new();
    let mut characters = format.chars();
    while let Some(character) = characters.next() {
        let mut field = None;
        if character == '%' {
            field = characters.next().and_then(|letter| "YmdHMSf".find(letter));
        }
        match field {
            Some(at) => text.push_str(fields[at]),
            None => text.push_str(&literal(character)),
        }
    }
    text
}
