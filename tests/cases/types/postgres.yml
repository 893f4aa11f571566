# Random queries for tests/engines/types.rs, which explains the keys.
set_up: |
  create type mood as enum ('1', '2');
  create domain price as numeric(10,2);
  create domain code as varchar(3);
  create table typed (
    i2 smallint, i4 integer, i8 bigint, n numeric, n102 numeric(10,2), n5 numeric(5), f4 real, f8 float, cash money,
    s text, v varchar, v3 varchar(3), v9 varchar(9), c1 char, c3 char(3), nm name, bin bytea, bits bit(3), vbits varbit(4),
    d date, ts timestamp, ts3 timestamp(3), tz timestamptz, tz0 timestamptz(0), tm time, tm2 time(2), tmz timetz,
    iv interval, ivd interval day, b boolean, j json, jb jsonb, u uuid, ip inet, r int4range, tsv tsvector, pt point,
    ai integer[], al bigint[], st text[], av varchar(3)[], an numeric(10,2)[], m mood, am mood[], dp price, dc code);
store: create view <name> as <query>
catalog: |
  select relname, format_type(atttypid, atttypmod) from pg_attribute join pg_class on oid = attrelid
  where attname = 'c' and relname ~ '^q\d+$'
cases: 600
least_known_percent: 85
rules:
  query: |
    {select number}; {select text}; {select moment}; {select any}; {select any}; {select any}
    {queries number}; {queries text}; {queries moment}; {queries array}; {queries span}; {queries other}
    {totals number}; {totals text}; {totals moment}; {totals any}; select {aggregate} as c from typed; {select chain}
  # Without brackets, the parser has to bind operators as the engine does.
  chain: |
    {plain_number} {arithmetic} {plain_number} {arithmetic} - {plain_number}; - {plain_number}::{type}
    {plain_text} || {plain_number} + {plain_number}; {plain_number} + {plain_number} || {plain_text}
    {plain_moment} + {plain_span} * {plain_number}; {plain_moment} - {plain_moment} + {plain_span}
    {plain_moment} at time zone 'utc' + {plain_span}; {plain_moment}::timestamp at time zone 'utc' at time zone s::text
    {plain_json} -> 'a' ->> 'b' || {plain_text}; {plain_text} || {plain_text} {comparison} {plain_text} || {plain_text}
    {plain_text} || jb -> 'a'; jb || jb ->> 'a'; jb ->> 'a' {comparison} {plain_text}; {column} is null::{type}
    i4 in (1)::{type}; not b::{type}; {plain_array}[1]; typed.{plain_array}[1]; i4 & i8 + i2; i2 << i4 | i8
    {plain_text} collate "C" || {plain_text}; interval '1' day * 2; i4 between 1 and 2 + 1; s || s is null
  comparison: =; like; ~; not ilike; is distinct from
  select: select {it} as c from typed
  queries: |
    select {it} as c from typed {set} select {it} from typed
    select {literal} as c {set} select {it} from typed
    select {it} as c from typed {set} select {literal} {set} select {it} from typed
    select {it} as c from typed {set} (select {it} from typed {set} select {literal})
    (select {literal} as c limit 1) {set} select {it} from typed
    select distinct {literal} as c {set} select {it} from typed
    select {literal} as c from typed group by 1 {set} select {it} from typed
    (select {literal} as c order by 1) {set} select {it} from typed
    select * from (select {literal} as c) as x {set} select {it} from typed
    select c from (select {it} as c from typed) as x {join} join (select {it} as c from typed) as y using (c)
    select x.c from typed, lateral (values ({it}), ({it}), ({literal})) as x (c)
    select x.c from typed, lateral (values ({it}), ({it})) as x (c)
    with recursive x (c) as (select {it} from typed union all select c from x) select c from x
    with recursive x (c) as (select {it} from typed union all select {it} from x, typed) select c from x
    with recursive x (c) as (select {literal} union all select {it} from x, typed) select c from x
    select (select {it} from typed) as c; select array(select {it} from typed) as c
  set: union all; union all; union; except; intersect
  join: inner; left; right; full
  literal: null; null; '1'; (null)
  totals: |
    select {keeping}({it}) as c from typed
    select {keeping}({it}) filter (where b) over () as c from typed
    select {shifting}({it}) over (order by i4) as c from typed
    select lag({it}, 1, {it}) over () as c from typed; select lead({it}, 2) over () as c from typed
    select nth_value({it}, 2) over () as c from typed
    select mode() within group (order by {it}) as c from typed
    select percentile_disc(0.5) within group (order by {it}) as c from typed
  keeping: min; max; array_agg; count
  shifting: lag; lead; first_value; last_value
  aggregate: |
    count(*); {statistic}({number}); {statistic}({number}); {statistic}({span}); {paired}({number}, {number})
    string_agg({text}, ','); string_agg(bin, ','); bool_or({boolean}); every({boolean}); bit_or({integer})
    json_agg({any}); jsonb_agg({any}); jsonb_object_agg({text}, {any}); {ranking}() over (); ntile(4) over ()
    percentile_cont(0.5) within group (order by {number}); percentile_cont(0.5) within group (order by {span})
    percentile_cont(array[0.5]) within group (order by {number}); rank(1) within group (order by i4)
    percentile_disc(array[0.5]) within group (order by {number})
  statistic: sum; sum; avg; avg; stddev; stddev_pop; stddev_samp; variance; var_pop; var_samp
  paired: corr; covar_pop; regr_slope; regr_count; regr_r2
  ranking: row_number; rank; dense_rank; percent_rank; cume_dist

  any: |
    {column}; {number}; {text}; {moment}; {span}; {boolean}; {json}; {array}; {other}; cast(null as {type}); null
    ({column} {symbol} {column}); ({column} {symbol} {literal}); ({literal} {symbol} {column}); {function}({column})
    {function}({literal}); {choice column}; ({array})[1]; unnest({array}); generate_series({integer}, {number})
    generate_series({moment}, {moment}, {span}); {simple_type} '1'
  column: |
    i2; i4; i8; n; n102; f4; f8; cash; s; v; v3; c3; nm; bin; bits; vbits; d; ts; ts3; tz; tm; tmz; iv; ivd; b; j; jb
    u; ip; r; tsv; pt; ai; st; av; m; am; dp; dc
  symbol: +; -; *; /; %; ||; ||; ^; &; |; <<; ->; ->>; @>; &&; ~
  function: |
    abs; round; trunc; floor; sign; sqrt; lower; upper; trim; length; reverse; md5; to_json; date; age; isfinite; ln
  choice: |
    coalesce({it}, {it}); coalesce({it}, {literal}); coalesce({it}); coalesce({it}, {it}, {it}); nullif({it}, {it})
    nullif({it}, {literal}); greatest({it}, {it}); least({literal}, {it}); case when b then {it} end
    case when b then {it} else {it} end; case i4 when 1 then {it} when 2 then {it} else {literal} end
  # The parser drops the precision of `interval(3) '1'`, so that form is left out.
  type: '{simple_type}; {simple_type}; {simple_type}; {simple_type}; {simple_type}; interval(3)'
  simple_type: |
    int; int2; int8; integer; smallint; bigint; float; float(10); float(30); float4; float8; double precision; real
    numeric; decimal(10); dec(10, 2); numeric(28,6); bool; text; varchar; varchar(3); character varying(256); char
    char(3); character(2); bpchar; bpchar(2); nchar(2); "char"; name; bytea; bit; bit(3); varbit; bit varying(3); date
    timestamp; timestamp(3); timestamptz; timestamptz(2); timestamp(1) with time zone; timestamp without time zone
    timestamp(9); time; timetz; time(2) with time zone; interval; interval day; interval day to second(2)
    json; jsonb; uuid; int[]; int[3]; int[][]; int array; varchar(3)[]; pg_catalog.int4; pg_catalog.varchar(3); "int4"
    "text"; TEXT; mood; "mood"; price; _int4; money; oid; regclass; xml; inet

  integer: |
    {whole}; {whole}; ({integer} {whole_symbol} {integer}); length({text}); position({text} in {text}); {choice integer}
    strpos({text}, 'a'); cardinality({array}); array_length({array}, 1); (d - d); (- {integer}); (~ {integer})
    width_bucket({number}, 1, 9, 3); ascii({text}); jsonb_array_length(jb); gcd({integer}, {integer})
  whole: i2; i4; i4; i8; 1; 2147483648; -2147483648; -9223372036854775808
  whole_symbol: +; -; *; /; %; &; |; #; <<
  number: |
    {plain_number}; {plain_number}; {integer}; {choice number}; {choice number}; ({number} {arithmetic} {number})
    ({number} {arithmetic} {number}); ({number} {arithmetic} '1'); (- {number}); (+ {number}); (@ {number})
    {mathematical}({number}); {mathematical}({number}); round({number}, 2); trunc({number}, 1); {binary}({number}, {number})
    extract({field} from {moment}); date_part('day', {moment}); extract(epoch from {span}); random(); pi()
    cast({number} as numeric(10,2)); {number}::numeric; to_number({text}, '9'); (|/ {number})
  plain_number: i2; i4; i8; n; n102; n102; n5; f4; f8; 1; 1.5; 1e3; 99999999999999999999; dp
  arithmetic: +; -; *; /; /; %; ^
  mathematical: abs; round; trunc; ceil; ceiling; floor; sign; sqrt; cbrt; exp; ln; log; log10; sin; radians; degrees
  binary: power; pow; mod; div; log; atan2
  field: year; month; dow; epoch
  text: |
    {plain_text}; {plain_text}; {plain_text}; {choice text}; {choice text}; ({text} || {text}); ({text} || {any})
    {textual}({text}); {textual}({text}); trim(both 'a' from {text}); substring({text} from 1 for 2); substr({text}, 2)
    substring({text} for 2); left({text}, 1); lpad({text}, 3, '0'); replace({text}, 'a', 'b'); concat({any}, {any})
    split_part({text}, ',', 1); regexp_replace({text}, 'a', 'b'); to_char({moment}, 'YYYY'); ({json} ->> 'a')
    {any}::varchar(3); cast({any} as text); array_to_string({array}, ','); ({text} collate "C"); format('%s', {any})
    overlay({text} placing 'a' from 1); encode(bin, 'hex'); json_extract_path_text(j, 'a'); repeat({text}, 2); current_user
  plain_text: s; v; v3; v3; v9; c1; c3; nm; dc; 'a'; E'a'; $$a$$
  textual: lower; upper; trim; ltrim; rtrim; btrim; initcap; md5; reverse; quote_literal
  moment: |
    {plain_moment}; {plain_moment}; {choice moment}; ({moment} + {span}); ({moment} - {span}); ({span} + {moment})
    (d + {integer}); ({integer} + d); (d - 1); (d + tm); (tmz + d); date_trunc('day', {moment}); ({moment} + '1 day')
    ({moment} at time zone 'utc'); timezone('utc', {moment}); to_timestamp({number}); to_date({text}, 'YYYY')
    date({moment}); make_date(1, 2, 3); {moment}::date; date_bin('1 day', {moment}, {moment}); date_trunc('day', {moment}, 'utc')
  plain_moment: |
    d; d; ts; ts; ts3; tz; tz; tz0; now(); current_date; current_timestamp; current_timestamp(2); localtimestamp
    localtimestamp(0); date '2020-01-01'; timestamp '2020-01-01'; clock_timestamp()
  span: |
    {plain_span}; {plain_span}; {choice span}; ({moment} - {moment}); ({span} * {number}); ({number} * {span}); (- {span})
    ({span} / {number}); ({span} + {span}); ({span} - {span}); age({moment}, {moment}); date_trunc('hour', {span})
    make_interval(days => 1); justify_days({span}); ({moment} - '2020-01-01')
  plain_span: iv; iv; ivd; interval '1 day'; interval '1' day; interval '1' year to month; '1 day'::interval; tm; tm2
  boolean: |
    b; true; ({number} < {number}); ({text} like 'a'); ({text} ~* 'a'); ({text} !~ 'a'); ({any} is not null); (not {boolean})
    ({boolean} and b); ({boolean} is not true); ({number} in (1, 2)); ({number} between 1 and 2); (i4 = any(ai)); (jb ? 'a')
    ({text} similar to 'a'); ({text} is not distinct from s); exists (select 1); ({array} && {array}); {choice boolean}
    ((d, d) overlaps (d, d)); starts_with({text}, 'a'); (jb @> jb); ({text} ^@ 'a'); (tsv @@ 'a')
  json: |
    {plain_json}; ({json} -> 'a'); ({json} -> 0); (jb || jb); (jb - 'a'); (jb || '1'); to_jsonb({any}); {choice json}
    json_build_object('a', {any}); jsonb_build_array({any}); jsonb_array_elements(jb); jsonb_strip_nulls(jb); jb['a']
  plain_json: j; jb
  array: |
    {plain_array}; {plain_array}; array[{number}, {number}]; array[{text}, {text}]; array[{any}]; {choice array}
    ({array} || {array}); ({array} || {number}); ({text} || {array}); array_append({array}, {number}); ({array})[1:2]
    array_remove({array}, null); array_cat({array}, {array}); array_prepend({text}, {array}); string_to_array({text}, ',')
    regexp_split_to_array({text}, ','); regexp_match({text}, 'a'); ({array} || null)
  plain_array: ai; al; st; av; an; am
  other: |
    {plain_other}; {choice other}; gen_random_uuid(); (bin || bin); substring(bin from 1); decode({text}, 'hex'); lower(r)
    (tmz at time zone 'utc'); (tm at time zone 'utc'); current_time; localtime(1); (cash * 2); (cash / cash); (tsv || tsv)
  plain_other: u; m; bin; bits; vbits; cash; ip; r; tm; tmz; dp; dc
