//! Finding a query's answer in a catalog that has the query with another target's names.
//!
//! Two queries are compared piece by piece, and not by replacing names. So a string that only happens
//! to be a schema's name may stay as it is, and one query may read from two targets.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::targets::sole_best;
use super::{Key, Outcome};
use crate::ir::{Answer, Place, Placed};
use crate::sql::scan::{self, Token};
use crate::sql::{Relation, Syntax};

/// How the names of this compile differ from the catalog's.
#[derive(Debug)]
pub(super) struct Renames {
    syntax: &'static Syntax,
    /// The catalog's schema and name for each node that it knows, by today's.
    nodes: FxHashMap<Key, Key>,
    /// Each part of a name that differs: the catalog's, then today's.
    parts: FxHashSet<(String, String)>,
    /// Those of them that are databases.
    databases: FxHashMap<String, String>,
    /// Both sides of `parts`.
    variable: FxHashSet<String>,
    /// The catalog's queries, by what they have apart from the variable names.
    queries: FxHashMap<Vec<String>, Vec<String>>,
}

#[derive(Debug, PartialEq)]
enum Piece {
    /// A name with dots, as stored. It may stand in a string.
    Name(Vec<String>),
    /// What any other string holds.
    Text(String),
    Other(String),
}

/// The strings in which two queries differ: the catalog's, then today's.
type Strings = FxHashMap<String, String>;

impl Renames {
    /// `None` if there is no query, or no name differs.
    pub fn new<'a>(
        pairs: &[(&Place, Relation)],
        queries: impl Iterator<Item = &'a str>,
        syntax: &'static Syntax,
    ) -> Option<Self> {
        let mut renames = Self {
            syntax,
            nodes: FxHashMap::default(),
            parts: FxHashSet::default(),
            databases: FxHashMap::default(),
            variable: FxHashSet::default(),
            queries: FxHashMap::default(),
        };
        for (place, probed) in pairs {
            renames.add(place, probed);
        }
        if renames.parts.is_empty() {
            return None;
        }

        for query in queries {
            let outline = renames.outline(&pieces(query, syntax));
            let alike = renames.queries.entry(outline).or_default();
            alike.push(query.to_owned());
        }
        (!renames.queries.is_empty()).then_some(renames)
    }

    fn add(&mut self, place: &Place, probed: &Relation) {
        let own = &place.relation;
        if place.what != Placed::Target {
            let key = own.key(self.syntax);
            self.nodes.insert(key, probed.key(self.syntax));
        }
        if databases_differ(probed, own) {
            let database = self.comparable(&probed.database);
            self.databases.insert(database, own.database.clone());
        }

        for (theirs, ours) in [
            (&probed.database, &own.database),
            (&probed.schema, &own.schema),
            (&probed.identifier, &own.identifier),
        ] {
            let theirs = self.comparable(theirs);
            let ours = self.comparable(ours);
            if theirs != ours {
                self.variable.extend([theirs.clone(), ours.clone()]);
                self.parts.insert((theirs, ours));
            }
        }
    }

    /// The outcome of the catalog's query that is nearest to `sql`, unless two are equally near.
    pub fn outcome(&self, sql: &str, outcomes: &FxHashMap<String, Outcome>) -> Option<Outcome> {
        let ours = pieces(sql, self.syntax);
        let mut matches = vec![];
        for query in self.queries.get(&self.outline(&ours))? {
            let theirs = pieces(query, self.syntax);
            if let Some(strings) = self.compare(&theirs, &ours) {
                let distance = theirs.iter().zip(&ours).filter(|(a, b)| a != b).count();
                matches.push((Reverse(distance), (query, strings)));
            }
        }

        let (query, strings) = sole_best(matches)?;
        let reads_listing = ours.iter().any(is_in_information_schema);
        match outcomes.get(query)? {
            Ok(answer) if reads_listing || !strings.is_empty() => {
                Some(Ok(Arc::new(self.with_own_names(answer, &strings))))
            }
            outcome => Some(outcome.clone()),
        }
    }

    /// The answer with this target's names. A query that picks rows by a schema's name tends to return
    /// that name, and the database's.
    fn with_own_names(&self, answer: &Answer, strings: &Strings) -> Answer {
        let mut answer = answer.clone();
        for cell in answer.rows.iter_mut().flatten().flatten() {
            let database = || self.databases.get(&self.comparable(cell));
            if let Some(own) = strings.get(cell).or_else(database) {
                cell.clone_from(own);
            }
        }
        answer
    }

    fn outline(&self, pieces: &[Piece]) -> Vec<String> {
        let is_fixed = |name: &&String| !self.variable.contains(&self.comparable(name));
        let mut outline = vec![];
        for piece in pieces {
            match piece {
                Piece::Name(parts) => outline.extend(parts.iter().filter(is_fixed).cloned()),
                Piece::Text(text) if !is_fixed(&text) => {}
                Piece::Text(text) | Piece::Other(text) => outline.push(text.clone()),
            }
        }
        outline
    }

    /// `None` if the queries differ in more than the targets' names.
    fn compare(&self, theirs: &[Piece], ours: &[Piece]) -> Option<Strings> {
        if theirs.len() != ours.len() {
            return None;
        }

        let mut strings = Strings::default();
        for pair in theirs.iter().zip(ours) {
            match pair {
                (theirs, ours) if theirs == ours => {}
                (Piece::Name(theirs), Piece::Name(ours)) if self.is_same_name(theirs, ours) => {}
                (Piece::Text(theirs), Piece::Text(ours)) if self.is_same_part(theirs, ours) => {
                    strings.insert(theirs.clone(), ours.clone());
                }
                _ => return None,
            }
        }
        Some(strings)
    }

    fn is_same_name(&self, theirs: &[String], ours: &[String]) -> bool {
        // A target that names no database has shorter names.
        let length = theirs.len().min(ours.len());
        let (their_database, theirs) = theirs.split_at(theirs.len() - length);
        let (our_database, ours) = ours.split_at(ours.len() - length);
        if !self.is_same_part(&their_database.concat(), &our_database.concat()) {
            return false;
        }

        // Two schemas of one target may be a single one in another, so a node has to be itself.
        let key = |two: &[String]| (self.comparable(&two[0]), self.comparable(&two[1]));
        let is_other_node = |(theirs, ours): (&[String], &[String])| {
            let probed = self.nodes.get(&key(ours));
            probed.is_some_and(|probed| *probed != key(theirs))
        };
        let mut parts = theirs.iter().zip(ours);
        parts.all(|(theirs, ours)| self.is_same_part(theirs, ours))
            && !theirs.windows(2).zip(ours.windows(2)).any(is_other_node)
    }

    fn is_same_part(&self, theirs: &str, ours: &str) -> bool {
        let pair = (self.comparable(theirs), self.comparable(ours));
        theirs == ours || self.parts.contains(&pair)
    }

    fn comparable(&self, name: &str) -> String {
        self.syntax.comparable(name).into_owned()
    }
}

pub(super) fn databases_differ(one: &Relation, other: &Relation) -> bool {
    let are_named = !one.database.is_empty() && !other.database.is_empty();
    are_named && !one.database.eq_ignore_ascii_case(&other.database)
}

fn is_in_information_schema(piece: &Piece) -> bool {
    let is_it = |part: &String| part.eq_ignore_ascii_case("information_schema");
    matches!(piece, Piece::Name(parts) if parts.iter().any(is_it))
}

/// The relations that a query names with their schemas, after FROM or JOIN.
pub(super) fn relations_read(sql: &str, syntax: &Syntax) -> Vec<Relation> {
    let mut relations = vec![];
    for two in pieces(sql, syntax).windows(2) {
        if let [Piece::Other(word), Piece::Name(parts)] = two
            && scan::is_listed(word, "from join")
        {
            relations.extend(Relation::of_parts(parts));
        }
    }
    relations
}

/// Every part of a name with dots, and every string, that a query has.
pub fn names_in(sql: &str, syntax: &Syntax) -> Vec<String> {
    let mut names = vec![];
    for piece in pieces(sql, syntax) {
        match piece {
            Piece::Name(parts) => names.extend(parts),
            Piece::Text(text) => names.push(text),
            Piece::Other(_) => {}
        }
    }
    names
}

fn pieces(sql: &str, syntax: &Syntax) -> Vec<Piece> {
    let Ok(tokens) = scan::scan(sql, syntax) else {
        return vec![Piece::Other(sql.to_owned())];
    };

    let mut pieces = vec![];
    let mut rest = &tokens[..];
    while let Some(first) = rest.first() {
        let parts = scan::name_at(rest, 0, syntax);
        if parts.len() > 1 {
            rest = &rest[2 * parts.len() - 1..];
            pieces.push(Piece::Name(parts));
        } else {
            rest = &rest[1..];
            pieces.push(piece_of(first, syntax));
        }
    }
    pieces
}

fn piece_of(token: &Token, syntax: &Syntax) -> Piece {
    let inside = token.text.strip_prefix('\'');
    let Some(inside) = inside.and_then(|it| it.strip_suffix('\'')) else {
        return Piece::Other(token.text.to_owned());
    };

    let text = inside.replace("''", "'");
    let tokens = scan::scan(&text, syntax).unwrap_or_default();
    let parts = scan::name_at(&tokens, 0, syntax);
    if parts.len() > 1 && tokens.len() == 2 * parts.len() - 1 {
        // Strings that differ in their spaces or the case of their letters have to stay apart.
        let is_plain = parts.join(".") == text.replace(syntax.quote, "");
        if is_plain {
            return Piece::Name(parts);
        }
    }
    Piece::Text(text)
}

#[cfg(test)]
mod tests {
    use super::super::targets::tests::place;
    use super::*;
    use crate::sql::tests::postgres;

    /// The cell that `sql` gets under dev, from a catalog in which `probed` gave `prod`.
    fn cell(probed: &str, sql: &str) -> Option<String> {
        let orders = place("model.p.orders", "mine.dev.orders");
        let items = place("model.p.items", "mine.dev.items");
        let pairs = [
            (&orders, place("", "db.prod.orders").relation),
            (&items, place("", "db.marts.items").relation),
        ];
        let answer = Answer {
            rows: vec![vec![Some("prod".into())]],
            ..Answer::default()
        };
        let outcomes = FxHashMap::from_iter([(probed.to_owned(), Ok(Arc::new(answer)))]);

        let renames = Renames::new(&pairs, [probed].into_iter(), postgres())?;
        renames.outcome(sql, &outcomes)?.ok()?.rows[0][0].clone()
    }

    #[test]
    fn a_query_may_differ_only_in_the_targets_names() {
        let probed = "select a from db.prod.orders where env = 'prod'";
        for (sql, is_found) in [
            (
                "select a from \"mine\".\"dev\".\"orders\" where env = 'prod'",
                true,
            ),
            ("select b from mine.dev.orders where env = 'prod'", false),
            ("select a from mine.dev.items where env = 'prod'", false),
            ("select a from mine.dev.orders where env = 'marts'", false),
        ] {
            assert_eq!(
                cell(probed, sql).as_deref(),
                is_found.then_some("prod"),
                "{sql}"
            );
        }
    }

    #[test]
    fn a_node_does_not_get_the_answer_of_a_namesake() {
        let sql = "select a from mine.dev.orders";
        assert_eq!(cell("select a from db.marts.orders", sql), None);
    }

    #[test]
    fn a_name_in_a_string_is_followed_into_the_rows() {
        let listing =
            |schema| format!("select s from information_schema.tables where s = '{schema}'");
        assert_eq!(cell(&listing("prod"), &listing("dev")).unwrap(), "dev");
        assert!(cell("select f('prod.orders')", "select f('dev.orders')").is_some());
    }
}
