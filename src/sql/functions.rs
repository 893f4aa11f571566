//! What is known of the engines' built-in functions by their names.

use sqlparser::ast;

use super::{Syntax, scan};

/// The aggregates that every engine has. The order of the rows does not change their values.
pub const STANDARD_AGGREGATES: &str = "max min count sum avg";

/// The aggregates of any of the engines, besides [`STANDARD_AGGREGATES`].
pub const OTHER_AGGREGATES: &str = "\
    any_value approx_count_distinct approx_distinct arbitrary arg_max arg_min argmax argmin array_agg \
    bit_and bit_or bit_xor bool_and bool_or checksum corr count_if countif entropy every favg first fsum \
    geomean geometric_mean group_concat histogram json_agg jsonb_agg kurtosis last list listagg mad \
    map_union max_by mean median min_by mode percentile_cont percentile_disc product skewness std stddev \
    string_agg total variance";

/// Functions that give one value for each row. One that no list has may return a set of rows.
/// <https://www.postgresql.org/docs/current/functions-srf.html>
pub const SCALARS: &str = "\
    abs add_months age cast ceil ceiling char_length coalesce concat concat_ws convert curdate \
    current_date current_time current_timestamp date date_add date_diff date_format date_part \
    date_sub date_trunc dateadd datediff datetime epoch floor format format_datetime \
    from_unixtime greatest if ifnull iif julianday last_day least left length localtimestamp \
    lower lpad ltrim make_date make_interval max md5 min mod month now nullif nvl power \
    quote_literal quote_nullable replace right round rpad rtrim split_part sqrt str_to_date \
    strftime strptime substr timestamp timestampadd timestampdiff timezone to_char to_date \
    to_timestamp to_unixtime today trunc truncate unix_timestamp unixepoch upper year";

/// Functions that give the present moment.
pub const NOW: &str = "\
    now current_timestamp localtimestamp transaction_timestamp statement_timestamp clock_timestamp \
    get_current_timestamp current_localtimestamp utc_timestamp sysdate";

/// Functions that give the present day.
pub const TODAY: &str = "current_date curdate today utc_date";

/// Functions that give another value at each call.
const RANDOM: &str = "random rand uuid gen_random_uuid";

/// Whether a query reads the clock or calls a random function, so that it need not give the same rows twice.
pub fn is_volatile(sql: &str, syntax: &Syntax) -> bool {
    let tokens = scan::scan(sql, syntax).unwrap_or_default();
    tokens.iter().enumerate().any(|(at, token)| {
        let is_called = scan::is_called(&tokens, at);
        let is_bare_function = token.is_any("current_timestamp localtimestamp");
        is_bare_function || is_called && (token.is_any(NOW) || token.is_any(RANDOM))
    })
}

/// Whether the call is of one of these built-in functions. A name with a schema or in quotes never
/// is, since it may be a function of the user's.
pub fn is_one_of(call: &ast::Function, names: &str) -> bool {
    scan::is_listed(&call.name.to_string(), names)
}
