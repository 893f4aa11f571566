//! `x::type` for SQLite. Its own CAST never fails: it makes a date its year, and `'true'` a 0.

pub(super) fn form(x: &str, data_type: &str, size: &str) -> Option<String> {
    // A bad JSON path is the one error whose message a query can choose.
    let checked = |test: String, value: String| {
        format!(
            "case when {x} is null or {test} then {value} else json_extract('{{}}', 'cannot cast to {data_type}: ' || {x}) end"
        )
    };
    // The comparison turns text into a number only if all of it is one.
    let is_number = format!("cast({x} as numeric) = {x}");
    // A modifier makes SQLite refuse or carry a day such as 30 February. An offset would shift the time.
    let is_local = format!(
        "date(substr({x}, 1, 10), '+0 days') = substr({x}, 1, 10) and time({x}) is not null \
         and (ltrim(substr({x}, 20), '.0123456789') in ('', 'Z', '+00:00') and substr({x}, 17, 1) in ('', ':'))"
    );
    Some(
        match (
            data_type,
            size.split_once(',')
                .map_or(size.is_empty().then_some("").or(Some("0")), |(_, scale)| {
                    Some(scale.trim())
                })?,
        ) {
            ("date", _) => checked(is_local, format!("date(substr({x}, 1, 10))")),
            ("timestamp without time zone" | "datetime", "") => checked(
                is_local,
                format!(
                    "datetime(substr({x}, 1, 19)) || iif(substr({x}, 20, 1) = '.', rtrim(rtrim(replace(substr({x}, 20), '+00:00', ''), '0Z'), '.'), '')"
                ),
            ),
            ("text" | "character varying", "") => format!("cast({x} as text)"),
            ("character varying", _) => format!("substr(cast({x} as text), 1, {size})"),
            ("smallint" | "integer" | "bigint", _) => checked(
                format!(
                    "{is_number} and (cast({x} as integer) || '' = {x} || '' or abs(cast({x} as real)) < 9e18)"
                ),
                format!("cast(iif(cast({x} as integer) = {x}, {x}, round({x})) as integer)"),
            ),
            // As a real, so that dividing by it is not integer division.
            ("numeric" | "real" | "double precision", "") => checked(
                format!("cast({x} as real) = {x}"),
                format!("cast({x} as real)"),
            ),
            // A real keeps fifteen digits.
            ("numeric", scale) => checked(
                format!("cast({x} as real) = {x} and abs(cast({x} as real)) < 1e15"),
                format!("round({x}, {scale})"),
            ),
            ("boolean", _) => {
                let [yes, no] = [
                    "'1', 't', 'true', 'y', 'yes', 'on'",
                    "'0', 'f', 'false', 'n', 'no', 'off'",
                ];
                checked(
                    format!("typeof({x}) = 'integer' or lower({x}) in ({yes}, {no})"),
                    format!("lower({x}) not in ({no})"),
                )
            }
            _ => return None,
        },
    )
}
