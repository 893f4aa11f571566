//! What one pass over a query shows, for the engines that have to treat some queries differently.

use super::scan::{self, Kind, Scanner, Token, follows_dot};
use super::{CheckedQuery, ParsedQuery, Syntax};

#[derive(Debug)]
pub struct Findings {
    /// It has a CAST or a CONVERT.
    pub has_cast: bool,
    /// It has a COLLATE.
    pub has_collation: bool,
    /// It has dbt's alias for the stored table, `DBT_INTERNAL_DEST`.
    pub has_table_alias: bool,
    /// It has a PIVOT that finds its columns in the data.
    pub has_open_pivot: bool,
    /// It has an ORDER BY outside all brackets.
    pub is_ordered: bool,
    pub filter_place: Option<FilterPlace>,
    /// The quoted names that stand before a dot, as the schema of a `ref()` does.
    qualifiers: Vec<String>,
}

/// Where one more filter can join the query's own first SELECT.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FilterPlace {
    /// How many characters come before it.
    pub characters: usize,
    /// The place is just after the word WHERE.
    pub has_where: bool,
}

impl Findings {
    pub fn of(sql: &str, syntax: &Syntax) -> Self {
        let tokens: Vec<Token> = Scanner::new(sql, syntax).flatten().collect();
        Self {
            has_cast: tokens.iter().any(|it| it.is("cast") || it.is("convert")),
            has_collation: tokens.iter().any(|it| it.is("collate")),
            has_table_alias: tokens.iter().any(|it| it.is("dbt_internal_dest")),
            has_open_pivot: has_open_pivot(sql, &tokens, syntax),
            is_ordered: scan::outermost(&tokens).any(|(_, token)| token.is("order")),
            filter_place: filter_place(sql, &tokens, syntax),
            qualifiers: qualifiers(&tokens, syntax),
        }
    }

    /// Whether the query qualifies some name by this one, in quotes.
    pub fn names_schema(&self, schema: &str) -> bool {
        self.qualifiers.iter().any(|name| name == schema)
    }
}

fn qualifiers(tokens: &[Token], syntax: &Syntax) -> Vec<String> {
    let mut names = vec![];
    for pair in tokens.windows(2) {
        if pair[0].kind == Kind::QuotedName && pair[1].kind == Kind::Dot {
            names.extend(pair[0].name(syntax));
        }
    }
    names.sort();
    names.dedup();
    names
}

fn filter_place(sql: &str, tokens: &[Token], syntax: &Syntax) -> Option<FilterPlace> {
    // A comment that the engine runs may hold a clause that the tokens lack.
    if syntax.executable_comments && (sql.contains("/*!") || sql.contains("/*M!")) {
        return None;
    }
    let place = |end: usize, has_where| FilterPlace {
        characters: sql[..end].chars().count(),
        has_where,
    };

    let mut words = scan::outermost(tokens).filter(|(at, _)| !follows_dot(tokens, *at));
    words.find(|(_, token)| token.is("from"))?;
    for (at, token) in words {
        if token.is("where") {
            return Some(place(token.end(), true));
        }
        // Each of these can be a part of the FROM clause as well as its end.
        if token.is_any("for lock window offset fetch minus") {
            return None;
        }
        if token.is_any("group having order limit union except intersect") {
            return Some(place(tokens[at - 1].end(), false));
        }
    }
    Some(place(tokens.last()?.end(), false))
}

/// <https://duckdb.org/docs/stable/sql/statements/pivot>
fn has_open_pivot(sql: &str, tokens: &[Token], syntax: &Syntax) -> bool {
    let is_open = |at: usize| {
        let is_keyword = tokens[at].is("pivot") || tokens[at].is("pivot_wider");
        is_keyword && !follows_dot(tokens, at) && lacks_values(&tokens[at + 1..])
    };
    if !(0..tokens.len()).any(is_open) {
        return false;
    }

    // The parser knows only the form of PIVOT that lists its values.
    let parsed = CheckedQuery::new(sql, syntax).and_then(|query| query.parse());
    !matches!(parsed, Ok(ParsedQuery::Tree(_)))
}

/// Whether what follows the word PIVOT has an ON clause in which a column has no IN.
fn lacks_values(tokens: &[Token]) -> bool {
    let clause: Vec<&Token> = scan::outermost(tokens)
        .map(|(_, token)| token)
        .take_while(|token| token.kind != Kind::Close)
        .skip_while(|token| !token.is("on"))
        .take_while(|token| !token.is_any("using group order limit"))
        .collect();
    let mut columns = clause
        .split(|token| token.kind == Kind::Comma)
        .filter(|column| !column.is_empty());

    let lists_values = |column: &[&Token]| column.iter().any(|token| token.is("in"));
    let has_subquery = tokens
        .windows(3)
        .any(|three| three[0].is("in") && three[2].is_any("select from with"));
    columns.any(|column| !lists_values(column) || has_subquery)
}
