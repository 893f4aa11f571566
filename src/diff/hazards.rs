//! What a change will do to stored tables and to the models downstream, and what to do about it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::snapshot::Header;
use super::{Change, Snapshot, Status};
use crate::compile::{Body, Compiled};
use crate::diagnostic::listed;
use crate::dialect::Feature;
use crate::manifest::{Manifest, NodeId};
use crate::sql::scan::{Kind, Scanner};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Hazard {
    pub name: &'static str,
    pub what: String,
    pub advice: &'static str,
}

pub(super) struct Judge<'a> {
    pub manifest: &'a Manifest,
    pub scripts: FxHashMap<NodeId, &'a Compiled>,
}

/// A change to one node, as a rule sees it.
struct Case<'a> {
    judge: &'a Judge<'a>,
    change: &'a Change<'a>,
    old: &'a Header,
    new: &'a Header,
}

/// Each hazard of a changed node: its name, the test that says what happened, and what to do.
type Rule = (&'static str, fn(&Case) -> Option<String>, &'static str);

const RULES: [Rule; 7] = [
    (
        "needs-full-refresh",
        needs_full_refresh,
        "Run it once with --full-refresh, or alter the table first.",
    ),
    (
        "column-removed",
        column_removed,
        "Keep the column, or change what reads it.",
    ),
    (
        "key-changed",
        key_changed,
        "Check that the stored rows fit the new key, or run it once with --full-refresh.",
    ),
    (
        "materialization-changed",
        materialization_changed,
        "Check that the stored relation may be replaced or adopted.",
    ),
    ("relation-renamed", relation_renamed, RENAME_ADVICE),
    (
        "history-not-recomputed",
        history_not_recomputed,
        "If the old rows must follow, run it once with --full-refresh.",
    ),
    (
        "columns-unknown",
        columns_unknown,
        "Check its columns yourself, or describe what it reads with --catalog.",
    ),
];
const RENAME_ADVICE: &str = "Rename the old relation before the next run, or drop it afterwards.";

impl Judge<'_> {
    pub fn judged<'c>(&self, mut change: Change<'c>, before: Option<&Snapshot>) -> Change<'c> {
        let new = &change.snapshot.header;
        let case = before
            .filter(|_| new.relation.is_some())
            .map(|before| Case {
                judge: self,
                change: &change,
                old: &before.header,
                new,
            });
        let mut hazards: Vec<Hazard> = case
            .iter()
            .flat_map(|case| {
                RULES.iter().filter_map(|&(name, test, advice)| {
                    Some(Hazard {
                        name,
                        what: test(case)?,
                        advice,
                    })
                })
            })
            .collect();
        hazards.extend((new.reads_clock && !change.only_layout).then(|| Hazard {
            name: "compile-clock",
            what: "Its SQL holds a time computed from the compile's clock, so its script expires after an hour.".into(),
            advice: "Compile before each run, or compute the time in SQL.",
        }));
        change.hazards = hazards;
        change
    }

    /// The nodes downstream that name a column which `from` no longer has.
    fn readers(&self, from: NodeId, column: &str) -> Vec<String> {
        let syntax = self.manifest.dialect.syntax();
        let (mut pending, mut seen, mut readers) = (vec![from], FxHashSet::default(), vec![]);
        while let Some(parent) = pending.pop() {
            for &id in self
                .manifest
                .graph
                .children(parent)
                .iter()
                .filter(|&&id| seen.insert(id))
            {
                let node = &self.manifest[id];
                // An unselected or ephemeral node is judged by its template.
                let texts: Vec<&str> = match self.scripts.get(&id).map(|compiled| &compiled.body) {
                    Some(Body::Query(query, _) | Body::Snapshot(query, ..)) => {
                        query.iter().map(|it| it.item.as_str()).collect()
                    }
                    _ => node
                        .template()
                        .map(|template| template.source())
                        .into_iter()
                        .collect(),
                };
                let (mut reads, mut passes_on) = (false, false);
                for tokens in texts
                    .iter()
                    .map(|sql| Scanner::new(sql, syntax).flatten().collect::<Vec<_>>())
                {
                    for (at, token) in tokens.iter().enumerate().skip(1) {
                        let (before, after) = (&tokens[at - 1], tokens.get(at + 1));
                        let is_other_name = before.is_any("as join")
                            || after.is_some_and(|next| next.kind == Kind::Dot || next.text == "(");
                        reads |= !is_other_name
                            && token
                                .name(syntax)
                                .is_some_and(|name| syntax.same_name(&name, column));
                        passes_on |= token.text == "*"
                            && (matches!(before.kind, Kind::Dot | Kind::Comma)
                                || before.is_any("select distinct"));
                    }
                }
                readers.extend(reads.then(|| node.label()));
                pending.extend((passes_on && !reads).then_some(id));
            }
        }
        readers.sort();
        readers
    }
}

impl Case<'_> {
    /// The stored rows outlive the change.
    fn keeps_rows(&self) -> bool {
        self.old.strategy.is_some()
            && self.new.strategy.is_some()
            && self.old.relation == self.new.relation
    }

    fn logic_changed(&self) -> bool {
        self.old.digests.as_ref().map(|[logic, _]| logic)
            != self.new.digests.as_ref().map(|[logic, _]| logic)
    }
}

fn needs_full_refresh(case: &Case) -> Option<String> {
    let adopts_table = case.old.materialization.as_deref() == Some("table")
        && case.new.strategy.is_some()
        && case.old.relation == case.new.relation;
    let (policy, can_alter) = (
        case.new.on_schema_change.as_deref().unwrap_or("ignore"),
        case.judge.manifest.dialect.has(Feature::AlteringColumns),
    );
    let (old, new) = (case.old.columns.as_ref()?, case.new.columns.as_ref()?);
    let retyped = new.iter().filter(|(name, now)| {
        old.get(*name)
            .is_some_and(|was| was != *now && was.is_string() && now.is_string())
    });
    let retyped: Vec<&str> = retyped.map(|(name, _)| name.as_str()).collect();
    let outcomes = [
        (
            &case.change.columns_added,
            policy == "ignore",
            "will not get",
        ),
        (
            &case.change.columns_added,
            policy == "fail" || policy != "ignore" && !can_alter,
            "will reject the new",
        ),
        (
            &case.change.columns_removed,
            matches!(policy, "ignore" | "fail") || policy == "sync_all_columns" && !can_alter,
            "will reject a batch without",
        ),
        (&retyped, policy == "fail", "will reject the new type of"),
        (
            &retyped,
            matches!(policy, "ignore" | "append_new_columns"),
            "will keep the old type of",
        ),
    ];
    let said: Vec<String> = outcomes
        .iter()
        .filter(|(columns, applies, _)| *applies && !columns.is_empty())
        .map(|(columns, _, verb)| format!("{verb} {}", listed(*columns)))
        .collect();
    (!said.is_empty() && (case.keeps_rows() || adopts_table)).then(|| {
        format!(
            "With on_schema_change={policy}, the stored table {}.",
            said.join(", and ")
        )
    })
}

fn column_removed(case: &Case) -> Option<String> {
    let read = |column: &&str| {
        Some(case.judge.readers(case.change.id?, column))
            .filter(|readers| !readers.is_empty())
            .map(|readers| {
                format!(
                    "`{column}` is still read by {}",
                    super::report::names(&readers)
                )
            })
    };
    let said: Vec<String> = case
        .change
        .columns_removed
        .iter()
        .filter_map(read)
        .collect();
    (!said.is_empty()).then(|| said.join("; ") + ".")
}

fn key_changed(case: &Case) -> Option<String> {
    let as_set = |header: &Header| {
        header
            .key
            .iter()
            .cloned()
            .collect::<std::collections::BTreeSet<_>>()
    };
    let shown = |header: &Header| {
        if header.key.is_empty() {
            "none".to_owned()
        } else {
            format!("({})", header.key.join(", "))
        }
    };
    let stays = case.old.materialization == case.new.materialization;
    (stays && as_set(case.old) != as_set(case.new)).then(|| {
        format!(
            "The key was {} and is now {}, so a batch replaces other rows.",
            shown(case.old),
            shown(case.new)
        )
    })
}

fn materialization_changed(case: &Case) -> Option<String> {
    let shown = |header: &Header| {
        header.strategy.iter().fold(
            header.materialization.clone().unwrap_or_default(),
            |name, strategy| format!("{name} ({strategy})"),
        )
    };
    let loses = if case.old.strategy.is_some() && case.new.strategy.is_none() {
        " Rows that its inputs no longer have will be lost."
    } else {
        ""
    };
    // A strategy that only follows from gaining or losing a key is the key's hazard.
    let by_key = case.keeps_rows() && case.old.key.is_empty() != case.new.key.is_empty();
    (shown(case.old) != shown(case.new) && !by_key).then(|| {
        format!(
            "It was {} and is now {}.{loses}",
            shown(case.old),
            shown(case.new)
        )
    })
}

fn renamed(old: &Header, new: &Header) -> Option<String> {
    let (was, now) = (old.relation.as_ref()?, new.relation.as_ref()?);
    (was != now).then(|| {
        format!(
            "{now} is built from nothing, and {was} stays behind with its rows, no longer updated."
        )
    })
}

fn relation_renamed(case: &Case) -> Option<String> {
    renamed(case.old, case.new)
}

fn history_not_recomputed(case: &Case) -> Option<String> {
    (case.keeps_rows() && case.logic_changed())
        .then(|| "Its logic changed, but the rows that are already stored will not.".into())
}

fn columns_unknown(case: &Case) -> Option<String> {
    (case.logic_changed() && (case.old.columns.is_none() || case.new.columns.is_none()))
        .then(|| "Its columns are unknown, so the change may add or remove some.".into())
}

/// A model whose file was renamed looks like one removed and one added, with the same SQL or the same columns.
pub(super) fn find_renames(changes: &mut [Change]) {
    let likeness = |header: &Header| match (&header.columns, &header.digests) {
        (Some(columns), _) => Some(format!(
            "{:?} {:?} {:?}",
            header.materialization,
            header.parents,
            columns.keys().collect::<Vec<_>>()
        )),
        (None, digests) => digests
            .as_ref()
            .filter(|_| header.relation.is_some())
            .map(|[logic, _]| logic.clone()),
    };
    let removed = changes
        .iter()
        .filter(|change| change.status == Status::Removed)
        .map(|change| &change.snapshot.header);
    let mut removed: FxHashMap<String, &Header> = removed
        .filter_map(|header| Some((likeness(header)?, header)))
        .collect();
    for change in changes
        .iter_mut()
        .filter(|change| change.status == Status::Added)
    {
        let new = &change.snapshot.header;
        let what = likeness(new)
            .and_then(|likeness| removed.remove(&likeness))
            .and_then(|old| renamed(old, new));
        change.hazards.extend(what.map(|what| Hazard {
            name: "relation-renamed",
            what,
            advice: RENAME_ADVICE,
        }));
    }
}
