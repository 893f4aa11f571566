//! Column types as `information_schema.columns` reports them, which is where dbt reads them.
//!
//! <https://www.postgresql.org/docs/current/infoschema-columns.html>

use crate::sql::ColumnType;
use crate::sql::scan::is_listed;

pub const USER_DEFINED: &str = "USER-DEFINED";

/// In bits.
pub const PRECISIONS: &[(&str, i64, Option<i64>)] = &[
    ("smallint", 16, Some(0)),
    ("integer", 32, Some(0)),
    ("bigint", 64, Some(0)),
    ("real", 24, None),
    ("double precision", 53, None),
];

/// The first words of the built-in types that keep their size.
const SIZED: &str = "character numeric bit";

/// The first words of the other built-in types.
const BUILT_IN: &str = "\
    smallint integer bigint real double money text name \"char\" bytea boolean date time timestamp \
    uuid json jsonb jsonpath xml inet cidr macaddr macaddr8 point line lseg box path polygon circle \
    tsvector tsquery int4range int8range numrange tsrange tstzrange daterange int4multirange \
    int8multirange nummultirange tsmultirange tstzmultirange datemultirange oid regclass regtype \
    regproc regrole regnamespace regconfig xid xid8 cid tid pg_lsn pg_snapshot txid_snapshot \
    aclitem regprocedure regoper regoperator regdictionary regcollation int2vector oidvector";

/// Types of common extensions. A dump has no statement that creates them.
const OF_EXTENSIONS: &str = "citext hstore ltree cube geometry geography vector";

/// `None` for a type that may be a domain.
pub fn shown(stored: &ColumnType) -> Option<ColumnType> {
    if stored.is_array() {
        return Some("ARRAY".into());
    }

    let name = stored.without_size();
    let first_word = name.as_str().split(' ').next()?;
    match first_word {
        "bpchar" => Some(stored.as_str().replace("bpchar", "character").into()),
        "interval" => Some("interval".into()),
        _ if is_listed(first_word, SIZED) => Some(stored.clone()),
        _ if is_listed(first_word, BUILT_IN) => Some(name),
        _ if is_listed(first_word.rsplit('.').next()?, OF_EXTENSIONS) => Some(USER_DEFINED.into()),
        _ => None,
    }
}

/// The query of [`Dialect::user_types`](crate::dialect::Dialect::user_types), from a literal of the
/// relation's name. A domain over another user's type counts as no domain, since it shows as none.
pub(super) fn of_users(relation: &str) -> String {
    format!(
        "select distinct format_type(atttypid, atttypmod) as type_name,
  case when base.typnamespace = 'pg_catalog'::regnamespace or base.typelem <> 0 and base.typlen = -1
    then format_type(base.oid, own.typtypmod) end as base_type
from pg_attribute join pg_type own on own.oid = atttypid left join pg_type base on base.oid = own.typbasetype
where attrelid = to_regclass({relation})
  and attnum > 0 and not attisdropped and own.typnamespace <> 'pg_catalog'::regnamespace"
    )
}

/// The query of [`Dialect::shown_types`](crate::dialect::Dialect::shown_types), from a literal of the
/// relation's name. `information_schema` would leave out a materialized view.
pub(super) fn shown_in(relation: &str) -> String {
    format!(
        "select attname::text as col_name, dtype, case
    when dtype = 'character' then 'character varying(' || coalesce(nullif(modifier, -1) - 4, 256) || ')'
    when dtype in ('character varying', 'numeric', 'bit', 'bit varying') and modifier >= 0
      then format_type(base.oid, modifier)
    else dtype end as data_type
  from pg_attribute join pg_type own on own.oid = atttypid
  join pg_type base on base.oid = coalesce(nullif(own.typbasetype, 0), own.oid),
  lateral (select greatest(atttypmod, own.typtypmod) as modifier, case
    when base.typelem <> 0 and base.typlen = -1 then 'ARRAY'
    when base.typnamespace = 'pg_catalog'::regnamespace then format_type(base.oid, null)
    else '{USER_DEFINED}' end as dtype) as shown
  where attrelid = to_regclass({relation}) and attnum > 0 and not attisdropped"
    )
}
