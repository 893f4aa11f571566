//! The built-in functions whose results we know.
//!
//! A project's own function may share one of these names, but only with other types of arguments.
//! So a rule gives no answer for arguments that the built-in function does not take.
//!
//! <https://www.postgresql.org/docs/current/functions.html>

use super::base::Base::{
    self, Bigint, Boolean, Bytea, Date, Double, Integer, Interval, Json, Jsonb, Name, Numeric,
    Text, Time, TimeTz, Timestamp, TimestampTz, Uuid,
};
use crate::sql::FunctionTable;

pub enum Rule {
    /// It takes arguments of any type, or none.
    Always(Base),
    /// Its first argument is of this group.
    Takes(Group, Base),
    /// It takes text and gives an array of text.
    Splits,
    /// It gives text for text, and `bytea` for `bytea`.
    Cuts,
    /// It gives `numeric` for `numeric`, and `double precision` for any other number.
    Mathematical,
    /// It gives `numeric` for any exact number, and `double precision` for a float.
    Statistical,
    /// It gives a value of its first argument's type, less the modifier.
    Passes,
    /// The clock, to a precision that an argument may give.
    Clock(Base),
}

#[derive(Clone, Copy)]
pub enum Group {
    Strings,
    /// Strings and `bytea`.
    Bytes,
    Numbers,
    /// Dates, times and intervals.
    Times,
    /// Whatever is built in.
    BuiltIn,
}

use Group::{BuiltIn, Bytes, Numbers, Strings, Times};
use Rule::{Always, Clock, Cuts, Mathematical, Passes, Splits, Statistical, Takes};

#[rustfmt::skip]
pub static FUNCTIONS: FunctionTable<Rule> = FunctionTable::new(&[
    // Aggregates and window functions.
    (Always(Bigint), "count row_number rank dense_rank"),
    (Always(Double), "percent_rank cume_dist"),
    (Always(Integer), "grouping num_nulls num_nonnulls"),
    (Takes(Numbers, Integer), "ntile"),
    (Takes(Numbers, Bigint), "regr_count"),
    (Takes(Numbers, Double), "corr covar_pop covar_samp regr_avgx regr_avgy regr_intercept regr_r2 regr_slope
        regr_sxx regr_sxy regr_syy"),
    (Takes(BuiltIn, Boolean), "bool_and bool_or every"),
    (Statistical, "stddev stddev_pop stddev_samp variance var_pop var_samp"),
    (Passes, "first_value last_value nth_value any_value"),

    // Numbers.
    (Always(Double), "pi"),
    (Mathematical, "ceil ceiling floor sign sqrt exp ln log10"),
    (Takes(Numbers, Double), "cbrt degrees radians sin cos tan cot asin acos atan atan2 sind cosd tand cotd
        asind acosd atand atan2d sinh cosh tanh asinh acosh atanh"),
    (Takes(Numbers, Numeric), "div factorial trim_scale"),
    (Takes(Numbers, Integer), "scale min_scale"),
    (Takes(BuiltIn, Integer), "width_bucket"),

    // Strings.
    (Always(Text), "concat concat_ws format quote_literal quote_nullable version current_setting"),
    (Takes(Strings, Text), "initcap left right lpad rpad repeat replace translate split_part regexp_replace
        regexp_substr regexp_split_to_table string_to_table quote_ident normalize"),
    (Takes(Bytes, Text), "md5 encode convert_from"),
    (Takes(Numbers, Text), "chr to_hex pg_size_pretty"),
    (Takes(BuiltIn, Text), "to_char array_to_string array_dims host"),
    (Takes(Bytes, Integer), "char_length character_length octet_length bit_length ascii strpos position
        regexp_count regexp_instr hashtext"),
    (Takes(Strings, Boolean), "starts_with regexp_like"),
    (Takes(Strings, Numeric), "to_number"),
    (Takes(Bytes, Bytea), "decode convert_to sha224 sha256 sha384 sha512"),
    (Cuts, "trim btrim ltrim rtrim substring substr overlay reverse string_agg"),
    (Splits, "string_to_array regexp_split_to_array regexp_match regexp_matches"),

    // Dates and times.
    (Always(TimestampTz), "now clock_timestamp statement_timestamp transaction_timestamp"),
    (Always(Date), "current_date"),
    (Clock(TimestampTz), "current_timestamp"),
    (Clock(Timestamp), "localtimestamp"),
    (Clock(TimeTz), "current_time"),
    (Clock(Time), "localtime"),
    (Takes(Strings, Date), "to_date"),
    (Takes(BuiltIn, Date), "date"),
    (Takes(BuiltIn, TimestampTz), "to_timestamp"),
    (Takes(Numbers, Date), "make_date"),
    (Takes(Numbers, Time), "make_time"),
    (Takes(Numbers, Timestamp), "make_timestamp"),
    (Takes(Numbers, TimestampTz), "make_timestamptz"),
    (Always(Interval), "make_interval"),
    (Takes(Times, Interval), "age justify_days justify_hours justify_interval"),
    (Takes(Times, Boolean), "isfinite"),

    // JSON.
    (Always(Json), "to_json row_to_json array_to_json json_build_object json_build_array json_agg json_object_agg"),
    (Always(Jsonb), "to_jsonb jsonb_build_object jsonb_build_array jsonb_agg jsonb_object_agg"),
    (Takes(BuiltIn, Json), "json_extract_path json_array_elements json_strip_nulls"),
    (Takes(BuiltIn, Jsonb), "jsonb_extract_path jsonb_array_elements jsonb_strip_nulls jsonb_set jsonb_insert
        jsonb_object jsonb_path_query jsonb_path_query_array jsonb_path_query_first"),
    (Takes(BuiltIn, Text), "json_extract_path_text jsonb_extract_path_text json_array_elements_text
        jsonb_array_elements_text json_object_keys jsonb_object_keys json_typeof jsonb_typeof jsonb_pretty"),
    (Takes(BuiltIn, Integer), "json_array_length jsonb_array_length"),
    (Takes(BuiltIn, Boolean), "jsonb_exists jsonb_path_exists jsonb_path_match"),

    // Arrays and ranges.
    (Takes(BuiltIn, Integer), "cardinality array_length array_lower array_upper array_ndims array_position
        generate_subscripts"),
    (Takes(BuiltIn, Boolean), "isempty lower_inc upper_inc lower_inf upper_inf"),

    // The session.
    (Always(Name), "current_user session_user current_role user current_schema current_catalog current_database"),
    (Always(Uuid), "gen_random_uuid"),
]);

impl Group {
    /// An argument of unknown type is taken to be one that the built-in function takes.
    pub fn has(self, argument: Base) -> bool {
        if matches!(argument, Base::Untyped | Base::Unknown) {
            return true;
        }
        match self {
            Strings => argument.is_string(),
            Bytes => argument.is_string() || argument == Bytea,
            Numbers => argument.is_number(),
            Times => (Date..=Interval).contains(&argument),
            BuiltIn => argument != Base::Custom,
        }
    }
}
