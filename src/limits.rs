//! The sizes past which input is refused. docs/limits.md lists them for users.

/// Bytes in one SQL, YAML or Markdown file.
pub const FILE_BYTES: u64 = 16 << 20;

/// Bytes in one seed. PostgreSQL takes no statement above 1 GiB, and quoting adds to the rows.
pub const SEED_BYTES: u64 = 512 << 20;

/// Bytes in one catalog, schema dump or SQL snapshot.
pub const CATALOG_BYTES: u64 = 256 << 20;

/// Bytes of SQL that one template may render, and that ephemeral models may add to one query.
pub const RENDERED_BYTES: usize = 16 << 20;

/// Levels of brackets in SQL. The parser recurses on each.
pub const SQL_NESTING: usize = 1_000;

/// Tokens above which a query is checked but not parsed, so its columns are unknown.
pub const PARSED_TOKENS: usize = 200_000;

/// Levels of macro calls. It stops a macro that calls itself without end.
pub const MACRO_DEPTH: usize = 150;

/// Levels of lists and dicts in one Jinja value. Printing and comparing recurse on each.
pub const VALUE_DEPTH: usize = 100;

/// Operators in one Jinja tag, with its filters, calls and dots. The template parser recurses on a
/// chain of them.
pub const TAG_OPERATORS: usize = 5_000;

/// Levels of blocks, or of brackets, in a template. The template parser has the same limit, but
/// counts a bracket twice, and counts the brackets that the rewriter adds.
pub const JINJA_NESTING: usize = 150;

/// Branches of one `if`, with those of the `if`s around it. The template parser recurses on each.
pub const ELIF_BRANCHES: usize = 5_000;

/// The power of ten of a decimal. PostgreSQL's `numeric` has up to 16,383 digits after the point.
pub const DECIMAL_EXPONENT: i64 = 20_000;

/// Steps of one render. A step is an instruction, or 64 bytes of a value that it makes.
pub const JINJA_STEPS: u64 = 10_000_000;

/// Levels of lists and mappings in a YAML file. It is the YAML parser's own limit.
pub const YAML_NESTING: usize = 128;

/// Values that aliases may add to one YAML file. Aliases of aliases multiply at each level.
pub const YAML_ALIASED_VALUES: usize = 1_000_000;

/// Terms of one selector in selectors.yml, with those of the selectors that it refers to.
pub const SELECTOR_TERMS: usize = 10_000;

/// Branches of one template that tests on fetched values may open.
pub const RUN_TIME_BRANCHES: usize = 16;

/// Outcomes of one turn of a loop that tests on `results` may open.
pub const RESULT_CASES: usize = 128;

/// Stack of every thread: room for the deepest input that the limits above let through.
pub const STACK_BYTES: usize = 128 << 20;

/// The misspelt keys that are reported for one file, or the places for one key. Each takes a search for its line.
pub const MISSPELLINGS: usize = 20;
