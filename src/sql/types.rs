//! Type names in the SQL standard's spelling.

/// A type's name without its size, and the size: `varchar(3)` gives `varchar` and `3`.
///
/// The size may stand inside the name, as in `time(3) with time zone`.
pub fn parts(data_type: &str) -> (String, &str) {
    if let Some((before, rest)) = data_type.split_once('(')
        && let Some((size, after)) = rest.split_once(')')
    {
        return (format!("{}{after}", before.trim_end()), size);
    }
    (data_type.to_owned(), "")
}

/// The standard's name for a type, given in lower case and without its size.
pub fn standard_name(name: &str) -> &str {
    match name {
        "int" | "int4" | "serial" => "integer",
        "int2" | "smallserial" => "smallint",
        "int8" | "bigserial" => "bigint",
        "decimal" | "dec" => "numeric",
        "float" | "float8" | "double" => "double precision",
        "float4" => "real",
        "bool" => "boolean",
        "varchar" | "char varying" => "character varying",
        "char" => "character",
        "timestamp" => "timestamp without time zone",
        "timestamptz" => "timestamp with time zone",
        "time" => "time without time zone",
        "timetz" => "time with time zone",
        other => other,
    }
}
