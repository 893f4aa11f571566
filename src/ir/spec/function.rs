//! A SQL function: <https://docs.getdbt.com/docs/build/udfs>.

#[derive(Debug, Clone)]
pub struct Function {
    pub arguments: Vec<Argument>,
    /// The type of its result.
    pub returns: String,
    /// `None` leaves it to the engine.
    pub volatility: Option<Volatility>,
    /// `persist_docs` asks for its description.
    pub persists_docs: bool,
}

/// Each part is the user's SQL.
#[derive(Debug, Clone)]
pub struct Argument {
    pub name: String,
    pub data_type: String,
    pub default: Option<String>,
}

/// Whether the same arguments give the same result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Volatility {
    Deterministic,
    /// They do within one statement.
    Stable,
    NonDeterministic,
}
