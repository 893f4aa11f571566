//! A node's SQL as it is committed for review. docs/review.md describes the format.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::compile::Body;
use crate::diagnostic::{Diagnostic, Result, SourceFile};
use crate::dialect::{Part, Routine};
use crate::emit::Emitted;
use crate::limits;
use crate::manifest::Manifest;
use crate::output::folder::{Changes, File, Folder};
use crate::project::read_text;
use crate::select::Selection;
use crate::sql::{digest, edit};

pub const FORMAT: u32 = 1;
const SIGNATURE: &str = "-- delsert snapshot ";
const ROUTINES: &str = "_routines";
/// A larger seed is recorded by a digest of its rows.
const SEED_ROWS_SHOWN: u64 = 1000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    pub node: String,
    pub relation: Option<String>,
    pub materialization: Option<String>,
    pub strategy: Option<String>,
    pub key: Vec<String>,
    pub on_schema_change: Option<String>,
    pub parents: Vec<String>,
    /// Each with its type or null. `None` where they are not known.
    pub columns: Option<Map<String, Json>>,
    pub reads_clock: bool,
    /// Of the tokens of its queries, and of the rest of its script.
    pub digests: Option<[String; 2]>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Snapshot {
    pub path: String,
    pub header: Header,
    pub body: String,
}

#[derive(Debug, Default)]
pub struct Snapshots(pub Vec<Snapshot>);

impl Snapshot {
    fn of(emitted: &Emitted, manifest: &Manifest) -> Result<Self> {
        let (compiled, node, syntax) = (
            &emitted.compiled,
            &manifest[emitted.compiled.id],
            manifest.dialect.syntax(),
        );
        let (mut body, mut frame, mut rows) = (String::new(), String::new(), vec![]);
        for (at, part) in emitted.script.parts.iter().enumerate() {
            match part {
                Part::Text(text) => [&mut body, &mut frame]
                    .into_iter()
                    .for_each(|all| all.push_str(text)),
                Part::Query(text) => body.push_str(text),
                Part::Routine(routine) => {
                    let is_routine = |at: Option<usize>| {
                        matches!(
                            at.and_then(|at| emitted.script.parts.get(at)),
                            Some(Part::Routine(_))
                        )
                    };
                    let (before, after) = (
                        if is_routine(at.checked_sub(1)) {
                            ", "
                        } else {
                            "-- routines: "
                        },
                        if is_routine(Some(at + 1)) { "" } else { "\n" },
                    );
                    body.extend([before, routine.name, after]);
                }
                Part::Rows(inserts) => {
                    let unreadable =
                        |error| Diagnostic::io("read", &inserts.rows.csv.on_disk, error);
                    match &compiled.body {
                        Body::Seed(_, survey) if survey.rows > SEED_ROWS_SHOWN => {
                            body += &format!(
                                "-- {} rows, xxh128:{}\n",
                                survey.rows,
                                crate::output::checksum(|out| inserts.write_to(out))
                                    .map_err(unreadable)?
                            );
                        }
                        _ => inserts
                            .write_to(&mut rows)
                            .map(|()| body.push_str(&String::from_utf8_lossy(&rows)))
                            .map_err(unreadable)?,
                    }
                }
                Part::OfSelection(_) | Part::ReadsRun | Part::Begins | Part::Commits => {}
            }
        }
        let (logic, shapes) = match &compiled.body {
            Body::Query(query, shapes) => (Some(query), &shapes[..]),
            Body::Snapshot(query, ..) => (Some(query), &[][..]),
            _ => (None, &[][..]),
        };
        let logic = logic.map(|query| {
            query
                .iter()
                .map(|it| edit::essence(&it.item, syntax))
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect::<String>()
        });
        // A column that only later runs select counts too.
        let shapes: Option<Vec<_>> = [&compiled.columns]
            .into_iter()
            .chain(shapes.iter().skip(1))
            .map(Option::as_ref)
            .collect();
        let columns = shapes.map(|shapes| {
            shapes
                .into_iter()
                .flat_map(|shape| shape.iter())
                .map(|it| (it.name.to_string(), it.data_type.as_deref().into()))
                .collect()
        });

        let spec = &node.spec;
        let builds = node.builds().is_some();
        let materialization = match spec.snapshot() {
            Some(snapshot) => format!("{} ({})", spec.materialization_name, snapshot.strategy_name),
            None => spec.materialization_name.clone(),
        };
        let header = Header {
            node: node.unique_id(),
            relation: builds.then(|| node.relation.stored(syntax).to_string()),
            materialization: builds.then_some(materialization),
            strategy: spec.incremental().map(|model| {
                let name = model.strategy_name.as_deref();
                name.unwrap_or(model.strategy.name()).to_owned()
            }),
            key: spec
                .key()
                .iter()
                .map(|part| part.as_written().to_owned())
                .collect(),
            on_schema_change: spec
                .incremental()
                .filter(|model| model.sets_on_schema_change)
                .map(|model| model.on_schema_change.name().to_owned()),
            parents: node
                .parents
                .iter()
                .map(|&parent| manifest[parent].unique_id())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
            columns: columns.filter(|_| builds),
            reads_clock: compiled.reads_clock,
            digests: logic.map(|logic| [logic, frame].map(|text| digest(text)[..8].to_owned())),
        };
        // A carriage return could not be told from the line ending of a checkout.
        Ok(Self {
            path: node.script_path.clone(),
            header,
            body: if body.contains('\r') {
                body.replace('\r', "␍")
            } else {
                body
            },
        })
    }

    fn of_routine(routine: &Routine) -> Self {
        let header = Header {
            node: format!("routine.delsert.{}", routine.name),
            ..Header::default()
        };
        Self {
            path: format!("{ROUTINES}/{}.sql", routine.name),
            header,
            body: routine.text.trim_start().to_owned(),
        }
    }

    pub fn is_routine(&self) -> bool {
        self.header.node.starts_with("routine.")
    }

    /// Its resource type, and its name without its package.
    pub fn kind_and_name(&self) -> (&str, &str) {
        let mut parts = self.header.node.splitn(3, '.');
        let (kind, name) = (
            parts.next().unwrap_or_default(),
            parts.nth(1).unwrap_or_default(),
        );
        (
            kind,
            if kind == "test" {
                name.rsplit_once('.').map_or(name, |(name, _)| name)
            } else {
                name
            },
        )
    }

    /// The lines before the body. Each field that is set has one, with its value in JSON.
    pub fn head(&self) -> String {
        let fields = if let Ok(Json::Object(fields)) = serde_json::to_value(&self.header) {
            fields
        } else {
            Map::new()
        };
        let is_set = |value: &Json| {
            !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty))
        };
        let lines: String = fields
            .iter()
            .filter(|(_, value)| is_set(value))
            .map(|(name, value)| format!("-- {name}: {value}\n"))
            .collect();
        format!("{SIGNATURE}{FORMAT}\n{lines}\n")
    }

    /// `None` for a file that is not a snapshot. `shown` is its path in messages.
    pub fn parse(path: &str, shown: &str, text: &str) -> Result<Option<Self>> {
        let Some(rest) = text.strip_prefix(SIGNATURE) else {
            return Ok(None);
        };
        let damaged = |line: usize, cause: String| {
            Diagnostic::fatal(cause)
                .at(SourceFile::new(shown, text).line(line))
                .help("write it again with `delsert snapshot`")
        };
        let (head, body) = rest
            .split_once("\n\n")
            .ok_or_else(|| damaged(1, "this snapshot is cut short".into()))?;
        let (mut lines, mut fields) = (head.lines(), Map::new());
        let format = lines.next().unwrap_or_default();
        if format.parse() != Ok(FORMAT) {
            return Err(damaged(
                1,
                format!(
                    "this snapshot has format {format}, and this delsert reads format {FORMAT}"
                ),
            )
            .help("upgrade delsert"));
        }
        for (at, line) in lines.enumerate() {
            let field = line
                .strip_prefix("-- ")
                .and_then(|line| line.split_once(": "))
                .and_then(|(name, value)| {
                    Some((name.to_owned(), serde_json::from_str(value).ok()?))
                });
            fields.extend([field.ok_or_else(|| {
                damaged(at + 2, "this is not a line of a snapshot's header".into())
            })?]);
        }
        let header = Header::deserialize(Json::Object(fields))
            .map_err(|error| damaged(2, format!("this snapshot's header is damaged: {error}")))?;
        if header.node.is_empty() {
            return Err(damaged(2, "this snapshot does not name its node".into()));
        }
        Ok(Some(Self {
            path: path.to_owned(),
            header,
            body: body.to_owned(),
        }))
    }
}

fn schema_of(relation: &str) -> &str {
    relation.rsplit_once('.').map_or("", |(schema, _)| schema)
}

impl Snapshots {
    pub fn of(scripts: &[Emitted], manifest: &Manifest) -> Result<Self> {
        let routines = scripts
            .iter()
            .flat_map(|emitted| &emitted.script.parts)
            .filter_map(|part| {
                if let Part::Routine(it) = part {
                    Some((it.name, *it))
                } else {
                    None
                }
            });
        let mut all = scripts
            .par_iter()
            .map(|emitted| Snapshot::of(emitted, manifest))
            .collect::<Result<Vec<_>>>()?;
        all.extend(
            routines
                .collect::<FxHashMap<_, _>>()
                .into_values()
                .map(Snapshot::of_routine),
        );
        Ok(Self(all))
    }

    pub fn read(dir: &Path) -> Result<Self> {
        Self::read_from(dir, &Folder::open(dir, SIGNATURE)?)
    }

    fn read_from(dir: &Path, folder: &Folder) -> Result<Self> {
        let read = |path: &String| {
            let shown = dir.join(path).display().to_string();
            // Another's file here need not even be text.
            match read_text(&dir.join(path), &shown, limits::CATALOG_BYTES) {
                Err(error) if error.level != crate::diagnostic::Level::Fatal => Ok(None),
                text => Snapshot::parse(path, &shown, &text?),
            }
        };
        folder
            .paths
            .par_iter()
            .filter(|path| path.ends_with(".sql"))
            .filter_map(|path| read(path).transpose())
            .collect::<Result<_>>()
            .map(Self)
    }

    /// Also removes the snapshots of nodes that are gone or have moved, as far as the selection reaches.
    pub fn write(&self, dir: &Path, manifest: &Manifest, selection: &Selection) -> Result<Changes> {
        let files: Vec<File> = self
            .0
            .iter()
            .map(|it| File::new(&it.path, |out| write!(out, "{}{}", it.head(), it.body)))
            .collect();
        let current: rustc_hash::FxHashSet<&str> = manifest
            .nodes
            .iter()
            .filter(|node| node.has_script())
            .map(|node| node.script_path.as_str())
            .collect();
        let written = self.by_node();
        let folder = Folder::open(dir, SIGNATURE)?;
        if !selection.is_everything() {
            // A damaged snapshot is mended by writing it again, so it must not stop that.
            self.refuse_two_targets(&Self::read_from(dir, &folder).unwrap_or_default(), manifest)?;
        }

        let is_stale = |path: &str| {
            let stored = || {
                Snapshot::parse(
                    path,
                    path,
                    &read_text(&dir.join(path), path, limits::CATALOG_BYTES).ok()?,
                )
                .ok()?
            };
            let is_covered = |it: Snapshot| {
                !it.is_routine()
                    && (written.contains_key(it.header.node.as_str())
                        || selection.covers_removed(&it.header.node, path))
            };
            path.ends_with(".sql")
                && !current.contains(path)
                && (selection.is_everything() || stored().is_some_and(is_covered))
        };
        folder.update(&files, is_stale)
    }

    /// Fails if these would move some of the `stored` snapshots to another schema, and leave others behind.
    fn refuse_two_targets(&self, stored: &Self, manifest: &Manifest) -> Result<()> {
        let written = self.by_node();
        let stored = stored.by_node();
        let mut moves_some = false;
        let mut left_behind = None;

        for node in manifest
            .nodes
            .iter()
            .filter(|node| node.has_script() && node.builds().is_some())
        {
            let id = node.unique_id();
            let Some(before) = stored
                .get(id.as_str())
                .and_then(|it| it.header.relation.as_deref())
            else {
                continue;
            };
            let now = node.relation.stored(manifest.dialect.syntax()).to_string();
            if schema_of(before) == schema_of(&now) {
                continue;
            }
            if written.contains_key(id.as_str()) {
                moves_some = true;
            } else {
                left_behind = Some((node, before));
            }
        }

        match left_behind {
            Some((node, before)) if moves_some => {
                let cause = format!(
                    "the snapshots would be of two targets: `{}` would stay at {before}",
                    node.label()
                );
                Err(Diagnostic::error(cause)
                    .help("pass the target that they were recorded for, or select every node"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn by_node(&self) -> FxHashMap<&str, &Snapshot> {
        self.0
            .iter()
            .map(|snapshot| (snapshot.header.node.as_str(), snapshot))
            .collect()
    }
}
