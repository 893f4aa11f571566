//! The ways in which engines differ in what a name can refer to.

/// Where an engine looks for a name. Each field is one rule, and none stands for an engine.
#[derive(Debug)]
pub struct Scoping {
    // The names of the select list. Every engine takes one that is a whole entry of ORDER BY.
    /// A select item can use the alias of an earlier one.
    pub aliases_in_select: bool,
    /// WHERE can use an alias.
    pub aliases_in_where: bool,
    /// An alias can be a part of an expression in GROUP BY, HAVING or ORDER BY.
    pub aliases_in_expressions: bool,

    // Other things that a name can be. The lists are of words with spaces between them.
    /// A table's name stands for its whole row.
    pub whole_rows: bool,
    /// `a.b` can be the field `b` of the column `a`.
    pub fields: bool,
    /// A quoted name that is no column is taken for a string.
    pub quoted_names_may_be_strings: bool,
    /// Columns that a stored table has, and `*` does not list.
    pub system_columns: &'static str,
    /// Functions that are called with no brackets.
    pub bare_functions: &'static str,
    /// Functions whose first argument is a keyword, such as `day`.
    pub keyword_functions: &'static str,
    /// Functions of a whole row that can be written as its column: `t.to_json` for `to_json(t)`.
    pub row_functions: &'static str,
    /// `x -> x + 1` is a function of `x`.
    pub lambdas: bool,

    // FROM and WITH.
    /// A subquery in FROM sees the tables before it without the word LATERAL.
    pub implicit_lateral: bool,
    /// ON sees every table of the FROM clause, and not only those of its join.
    pub joins_see_all_tables: bool,
    /// Each CTE of a WITH sees itself and all the others without the word RECURSIVE.
    pub implicit_recursion: bool,
    /// The engine does not look at a CTE that nothing reads.
    pub skips_unused_ctes: bool,
    /// A subquery's second column of one name gets another name, so the first is not ambiguous.
    pub renames_repeated_columns: bool,
}

impl Scoping {
    /// The SQL standard's rules, from which each engine lists its departures.
    pub const STANDARD: Self = Self {
        aliases_in_select: false,
        aliases_in_where: false,
        aliases_in_expressions: false,
        whole_rows: false,
        fields: false,
        quoted_names_may_be_strings: false,
        system_columns: "",
        bare_functions: "",
        keyword_functions: "",
        row_functions: "",
        lambdas: false,
        implicit_lateral: false,
        joins_see_all_tables: false,
        implicit_recursion: false,
        skips_unused_ctes: false,
        renames_repeated_columns: false,
    };
}
