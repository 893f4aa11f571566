//! `x::type` for MySQL. In strict mode, which the script sets, a value that CAST cannot take fails the statement.

pub(super) fn form(x: &str, data_type: &str, size: &str) -> Option<String> {
    let cast = |to: &str| format!("cast({x} as {to})");
    Some(match (data_type, size) {
        ("date", _) => cast("date"),
        ("timestamp without time zone" | "datetime", _) => cast(&format!(
            "datetime({})",
            if size.is_empty() { "6" } else { size }
        )),
        ("text" | "character varying", "") => cast("char"),
        ("character varying", _) => format!("left({}, {size})", cast("char")),
        // A cast to SIGNED would wrap around.
        ("smallint" | "integer" | "bigint" | "signed", _) => {
            format!("({} div 1)", cast("decimal(65, 0)"))
        }
        ("numeric", "") => cast("decimal(65, 30)"),
        ("numeric", _) => cast(&format!("decimal({size})")),
        ("real" | "double precision", _) => cast("double"),
        ("boolean", _) => {
            let [yes, no] = [
                "'t', 'true', 'y', 'yes', 'on'",
                "'f', 'false', 'n', 'no', 'off'",
            ];
            format!(
                "(case when lower({x}) in ({yes}) then true when lower({x}) in ({no}) then false else {} <> 0 end)",
                cast("signed")
            )
        }
        _ => return None,
    })
}
