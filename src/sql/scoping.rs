//! The ways in which engines differ in what a name can refer to.

/// Where an engine looks for a name. Each field is one rule, and none stands for an engine.
#[derive(Debug)]
pub struct Scoping {
    // The names of the select list. Every engine takes one that is a whole entry of ORDER BY.
    /// A select item can use the alias of an earlier one.
    pub aliases_in_select: bool,
    /// WHERE can use an alias.
    pub aliases_in_where: bool,
    /// An alias can be a whole entry of GROUP BY.
    pub aliases_as_groups: bool,
    /// An alias can be a part of an expression in GROUP BY, HAVING or QUALIFY.
    pub aliases_in_expressions: bool,
    /// An alias can be a part of an expression in ORDER BY.
    pub aliases_in_order: bool,
    /// A window can use any alias, and a subquery in the select list an earlier one.
    pub aliases_in_nested_parts: bool,
    /// Where aliases can be used, a name that two tables have is taken for the select list's.
    pub aliases_settle_ambiguity: bool,
    /// ORDER BY knows the item `t.a` as `a`.
    pub sorts_by_implied_names: bool,
    /// The ORDER BY of a union can use the names and the expressions of any arm.
    pub sorts_by_any_arm: bool,

    // When two names are one.
    /// Letter case is ignored beyond ASCII too.
    pub folds_unicode: bool,
    /// Some servers tell tables apart by letter case.
    pub table_case_may_matter: bool,

    // Other things that a name can be. The lists are of words with spaces between them.
    /// A table's name stands for its whole row.
    pub whole_rows: bool,
    /// `a.b` can be the field `b` of the column `a`.
    pub fields: bool,
    /// A quoted name that is no column is taken for a string.
    pub quoted_names_may_be_strings: bool,
    /// Columns that a stored table has, and `*` does not list.
    pub system_columns: &'static str,
    /// A name that starts with this may be a hidden column.
    pub hidden_column_prefix: Option<char>,
    /// Tables that the engine names itself, perhaps with a number at the end.
    pub implied_tables: &'static str,
    /// Functions that are called with no brackets.
    pub bare_functions: &'static str,
    /// Functions whose first argument is a keyword, such as `day`.
    pub keyword_functions: &'static str,
    /// Functions whose arguments may be keywords, types or the names of other objects.
    pub special_functions: &'static str,
    /// Functions of a whole row that can be written as its column: `t.to_json` for `to_json(t)`.
    pub row_functions: &'static str,
    /// `x -> x + 1` is a function of `x`.
    pub lambdas: bool,
    /// The engine does not look at `x` in `0 and x` or in `x in ()`.
    pub skips_false_conditions: bool,
    /// The engine does not look at a named window that nothing uses.
    pub skips_unused_windows: bool,

    // FROM and WITH.
    /// A subquery or a join in FROM sees the tables before it without the word LATERAL.
    pub implicit_lateral: bool,
    /// A comma is a join like any other, and ON sees every table of the FROM clause.
    pub joins_see_all_tables: bool,
    /// A name in a table function's arguments may be a string, a setting or a later table's column.
    pub free_table_arguments: bool,
    /// A column of USING wins over another table's column of its name.
    pub shared_columns_win: bool,
    /// A column of USING is the join's alone: `t.a` and `t.*` do not have it.
    pub sides_lose_shared_columns: bool,
    /// `*` lists a USING join in the order of its left side, or of its right in a RIGHT JOIN.
    pub outer_side_leads: bool,
    /// A CTE sees the queries around the place where it is read.
    pub ctes_see_their_readers: bool,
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
        aliases_as_groups: false,
        aliases_in_expressions: false,
        aliases_in_order: false,
        aliases_in_nested_parts: false,
        aliases_settle_ambiguity: false,
        sorts_by_implied_names: true,
        sorts_by_any_arm: false,
        folds_unicode: false,
        table_case_may_matter: false,
        whole_rows: false,
        fields: false,
        quoted_names_may_be_strings: false,
        system_columns: "",
        hidden_column_prefix: None,
        implied_tables: "",
        bare_functions: "",
        keyword_functions: "",
        special_functions: "",
        row_functions: "",
        lambdas: false,
        skips_false_conditions: false,
        skips_unused_windows: false,
        implicit_lateral: false,
        joins_see_all_tables: false,
        free_table_arguments: false,
        shared_columns_win: false,
        sides_lose_shared_columns: false,
        outer_side_leads: false,
        ctes_see_their_readers: false,
        implicit_recursion: false,
        skips_unused_ctes: false,
        renames_repeated_columns: false,
    };
}
