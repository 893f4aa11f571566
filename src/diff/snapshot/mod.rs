//! A node's SQL as it is committed for review, and the format of its file. docs/review.md
//! describes that format for users.

mod excerpt;
pub mod facts;
mod gather;
mod knowledge;
mod record;
mod shown;
mod store;
mod target;
mod texts;
mod upgrade;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

pub use facts::Facts;
pub use record::Record;
pub use shown::Shown;
pub use store::Snapshots;
pub use target::{other_target, recorded_targets};
pub use texts::{Query, ROWS, Runs};

use crate::diagnostic::{Diagnostic, Result, SourceFile};

const FORMAT: u32 = 1;
/// Counts the releases that changed the steps of most scripts. The first wrote no number.
const GENERATOR: u32 = 2;
/// The start of a snapshot's file. The number of the format follows it.
const SIGNATURE: &str = "-- delsert snapshot ";

/// Each column's name, with its type, or null where that is not known.
pub type Columns = Map<String, Json>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Snapshot {
    /// Relative to the folder of the snapshots.
    pub path: String,
    pub header: Header,
    /// The script, without what depends on the selection or on the runner.
    pub body: String,
    /// [The project's own texts](crate::emit::Emitted::inputs) in the body. They are not stored.
    inputs: Vec<String>,
    /// A seed's rows, as each statement of the body lists them. They are not stored apart from it.
    rows: Vec<String>,
    /// It was read from a file, which someone may have edited.
    is_from_file: bool,
    /// It [takes the place](Snapshots::restate) of a stored one that another release wrote.
    is_restated: bool,
    /// That stored one had another query, although the project was the same.
    pub(super) had_other_query: bool,
    /// Worked out only for a snapshot that has changed.
    shown: OnceLock<Option<Shown>>,
}

/// The facts from which hazards are found. Every field has a default, so that a snapshot from
/// before the field was added still opens.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    /// The node's unique id.
    pub node: String,
    /// The profile's target that it was compiled for.
    pub target: Option<String>,
    /// `None` for a node that builds nothing.
    pub relation: Option<String>,
    pub materialization: Option<String>,
    /// Only an incremental model has one.
    pub strategy: Option<String>,
    pub key: Vec<String>,
    pub on_schema_change: Option<String>,
    pub parents: Vec<String>,
    /// `None` where they are not known.
    pub columns: Option<Columns>,
    pub reads_clock: bool,
    /// Only a node with a query has them.
    pub digests: Option<Digests>,
    /// The [`GENERATOR`] of the release that wrote it.
    pub generator: u32,
    /// `None` for a routine, and in a snapshot from before they were recorded.
    #[serde(flatten)]
    pub facts: Option<Facts>,
}

impl Header {
    /// A line for each field that is set, with its value in JSON.
    fn lines(&self) -> String {
        let mut lines = String::new();
        if let Ok(Json::Object(fields)) = serde_json::to_value(self) {
            for (name, value) in fields {
                if is_set(&value) {
                    lines += &format!("-- {name}: {value}\n");
                }
            }
        }
        lines
    }

    /// Facts that only one of the two records make no difference.
    pub fn agrees_with(&self, other: &Self) -> bool {
        if self.facts.is_some() == other.facts.is_some() {
            return self == other;
        }
        self.without_facts() == other.without_facts()
    }

    /// As a release that recorded no facts would have written it.
    fn without_facts(&self) -> Self {
        Self {
            facts: None,
            ..self.clone()
        }
    }
}

/// They stay the same when only the comments or the layout of a query change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "[String; 2]", into = "[String; 2]")]
pub struct Digests {
    /// Of the tokens of the node's queries.
    pub logic: String,
    /// Of the rest of its script.
    pub frame: String,
}

impl From<[String; 2]> for Digests {
    fn from([logic, frame]: [String; 2]) -> Self {
        Self { logic, frame }
    }
}

impl From<Digests> for [String; 2] {
    fn from(digests: Digests) -> Self {
        [digests.logic, digests.frame]
    }
}

impl Snapshot {
    /// Stands in a report for all the steps that another release generated differently.
    pub(super) fn of_generated_steps() -> Self {
        let mut snapshot = Self::default();
        snapshot.header.node = "generator.delsert.generated steps".into();
        snapshot
    }

    pub fn has_same_file(&self, other: &Self) -> bool {
        self.path == other.path && self.body == other.body && self.header.agrees_with(&other.header)
    }

    fn is_same_but_for_facts(&self, other: &Self) -> bool {
        self.path == other.path
            && self.body == other.body
            && self.header.without_facts() == other.header.without_facts()
    }

    /// Such as `model`, or `routine` for one of the routines that scripts call.
    pub fn resource_type(&self) -> &str {
        self.header.node.split('.').next().unwrap_or_default()
    }

    pub fn is_routine(&self) -> bool {
        self.resource_type() == "routine"
    }

    /// The node's name, without its package.
    pub fn name(&self) -> &str {
        let name = self.header.node.splitn(3, '.').nth(2).unwrap_or_default();
        match name.rsplit_once('.') {
            // The id of a generic test ends with a hash of its arguments.
            Some((name, _hash)) if self.resource_type() == "test" => name,
            _ => name,
        }
    }

    /// The lines before the body.
    pub fn head(&self) -> String {
        format!("{SIGNATURE}{FORMAT}\n{}\n", self.header.lines())
    }

    /// `None` for a file that is not a snapshot. `shown` is its path in messages.
    pub fn parse(path: &str, shown: &str, text: &str) -> Result<Option<Self>> {
        let Some(rest) = text.strip_prefix(SIGNATURE) else {
            return Ok(None);
        };
        let damaged = |line: usize, cause: &str| {
            Diagnostic::fatal(cause)
                .at(SourceFile::new(shown, text).line(line))
                .help("write it again with `delsert snapshot`")
        };

        let Some((head, body)) = rest.split_once("\n\n") else {
            return Err(damaged(1, "this snapshot is cut short"));
        };
        let mut lines = head.lines();
        let format = lines.next().unwrap_or_default();
        if format.parse() != Ok(FORMAT) {
            let cause = format!(
                "this snapshot has format {format}, and this delsert reads format {FORMAT}"
            );
            return Err(damaged(1, &cause).help("upgrade delsert"));
        }

        let mut fields = Map::new();
        for (number, line) in (2..).zip(lines) {
            let Some((name, value)) = parse_field(line) else {
                return Err(damaged(number, "this is not a line of a snapshot's header"));
            };
            fields.insert(name.to_owned(), value);
        }

        let header = header_of(&Json::Object(fields))
            .map_err(|error| damaged(2, &format!("this snapshot's header is damaged: {error}")))?;
        if header.node.is_empty() {
            return Err(damaged(2, "this snapshot does not name its node"));
        }

        Ok(Some(Self {
            path: path.to_owned(),
            header,
            body: body.to_owned(),
            is_from_file: true,
            ..Self::default()
        }))
    }
}

fn header_of(fields: &Json) -> serde_json::Result<Header> {
    let header = Header::deserialize(fields)?;
    // serde takes facts that it cannot read for no facts at all.
    if header.facts.is_none() && fields.get("config").is_some() {
        Facts::deserialize(fields)?;
    }
    Ok(header)
}

fn is_set(value: &Json) -> bool {
    match value {
        Json::Null | Json::Bool(false) => false,
        Json::Number(number) => number.as_u64() != Some(0),
        Json::Array(items) => !items.is_empty(),
        _ => true,
    }
}

/// Reads a line such as `-- key: ["id"]`.
fn parse_field(line: &str) -> Option<(&str, Json)> {
    let (name, value) = line.strip_prefix("-- ")?.split_once(": ")?;
    Some((name, serde_json::from_str(value).ok()?))
}

#[cfg(test)]
impl Snapshot {
    /// The snapshot of a model. `fields` are further lines of its header, without the dashes.
    pub(super) fn example(fields: &str, body: &str) -> Self {
        let mut head = format!("{SIGNATURE}{FORMAT}\n-- node: \"model.shop.orders\"\n");
        for field in fields.lines() {
            head += &format!("-- {}\n", field.trim());
        }
        Self::parse("orders.sql", "orders.sql", &format!("{head}\n{body}"))
            .unwrap()
            .unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = r#"-- delsert snapshot 1
-- node: "model.shop.orders"
-- key: ["id"]
-- columns: {"id":"integer","day":null}
-- digests: ["0a1b2c3d","4e5f6a7b"]

select 1

-- key: this line is of the body
"#;

    fn line_of_error(text: &str) -> usize {
        let error = Snapshot::parse("a.sql", "a.sql", text).unwrap_err();
        error.location.as_ref().unwrap().line_and_column().0
    }

    #[test]
    fn a_stored_snapshot_is_written_back_as_it_was() {
        let snapshot = Snapshot::parse("a.sql", "a.sql", STORED).unwrap().unwrap();

        assert_eq!(snapshot.header.digests.as_ref().unwrap().logic, "0a1b2c3d");
        assert_eq!(snapshot.head() + &snapshot.body, STORED);
    }

    #[test]
    fn damage_is_told_with_its_line_and_other_files_are_passed_over() {
        assert_eq!(
            line_of_error(&STORED.replace("snapshot 1", "snapshot 2")),
            1
        );
        assert_eq!(line_of_error(&STORED.replace(r#"["id"]"#, "[id")), 3);
        assert_eq!(Snapshot::parse("a.sql", "a.sql", "select 1").unwrap(), None);
    }

    #[test]
    fn a_name_keeps_its_version_but_not_a_tests_hash() {
        let named = |node: &str| Snapshot::example(&format!("node: {node:?}"), "");

        assert_eq!(named("model.shop.orders.v2").name(), "orders.v2");
        assert_eq!(
            named("test.shop.unique_orders_id.1a2b3c").name(),
            "unique_orders_id"
        );
    }
}
