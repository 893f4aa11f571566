set_up: >-
  create table typed (ti tinyint, si smallint, i integer, bi bigint, hi hugeint, d4 decimal(4, 1), d9 decimal(9, 2),
  d18 decimal(18, 3), d28 decimal(28, 6), d38 decimal(38, 10), f float, db double, v varchar, b boolean, dt date,
  ts timestamp, tz timestamptz, iv interval, u uuid, j json, bl blob, li integer[], lv varchar[])
store: create table <name> as <query>
catalog: select table_name, data_type from duckdb_columns() where column_name = 'c' and table_name like 'q%'
cases: 300
least_known_percent: 80
rules:
  query: |
    select {any} as c from typed
    select {any} as c from typed
    select {any} as c from typed
    select {aggregate} as c from typed
    {combined number}; {combined text}; {combined time}; {combined any}
  combined: |
    select {it} as c from typed union all select {it} from typed
    select {it} as c from typed union select null union all select {it} from typed
    with a as (select {it} as x, {it} as y from typed) select coalesce(x, y) as c from a
    with a as (select null as x) select x as c from a union all select {it} from typed
    select (select {it} from typed limit 1) as c
    select c from (values ({literal}), ({literal})) as a (c)
    with recursive a (c) as (select {it} from typed union all select {it} from typed, a where false) select c from a
  any: "{number}; {number}; {number}; {text}; {text}; {time}; {span}; {truth}; {list}; {json}; cast(null as {type}); try_cast(v as {type})"
  type: >-
    int; int2; int8; long; signed; utinyint; uint16; int32; uint64; int128; numeric; dec(5); decimal(10, 2); real; float(24); float(25);
    double precision; text; char(3); string; nvarchar(4); bool; bytea; uuid; json; datetime; timestamp(0); timestamp(3); timestamp(6);
    timestamp(9); timestamptz; timestamp with time zone; time; timetz; interval; int[]; varchar(3)[][]; int[3]; bit
  literal: 1::tinyint; 2::real; 0; 1; -1; 200; 40000; 3000000000; -2147483648; 1.5; 0.25; 100.0; 1e3; null
  choice: |
    coalesce({it}, {it}); coalesce({it}, {it}, {it}); ifnull({it}, {it}); nullif({it}, {it}); greatest({it}, {it})
    least({it}, {it}, {it}); if(b, {it}, {it}); case when b then {it} end; case when b then {it} else {it} end
    case i when 1 then {it} when 2 then {it} else {it} end; case when b then null else {it} end
  number: |
    {number_leaf}; {number_leaf}; {number_leaf}; {choice number}; {choice number}; {choice number}
    ({number} {arithmetic} {number}); ({number} {arithmetic} {number}); {number} {arithmetic} {number}; -({number})
    {of_number}({number}); round({number}, {places}); {of_numbers}({number}, {number})
    {measure_text}({text}); {measure_time}({time}); extract({part} from {time}); date_part('{part}', {time})
    date_diff('day', {time}, {time}); (dt - dt); cast({number} as {number_type}); position('a' in {text}); li[1]
  number_leaf: ti; si; i; i; bi; hi; d4; d9; d18; d28; d38; f; db; 0; 1; -1; 200; 40000; 3000000000; 1.5; 0.25; 100.0; 1e3; null::int
  number_type: int; bigint; numeric; decimal(12, 4); double; real
  arithmetic: +; -; *; /; +; -; *; /; %; //
  places: 0; 1; 2; -1; 7
  of_number: abs; round; floor; ceil; ceiling; trunc; sign; sqrt; ln; log10; exp; radians; hash
  of_numbers: power; pow; mod; atan2
  measure_text: length; len; strlen; char_length; bit_length; ascii; unicode
  measure_time: year; month; day; hour; quarter; week; weekday; dayofweek; dayofyear; isodow; yearweek; epoch; epoch_ms; epoch_us; julian
  part: year; month; dow; epoch; second; week; julian
  text: |
    {text_leaf}; {text_leaf}; {choice text}; {choice text}; ({text} || {text}); ({text} || {any}); concat({any}, {any})
    {of_text}({text}); {of_texts}({text}, 'a'); {of_three}({text}, 'a', 'b'); {cut}({text}, 1); substring({text} from 1 for 2)
    trim(both 'a' from {text}); split_part({text}, ',', 1); lpad({text}, 2, '0'); strftime({time}, '%Y'); dayname({time})
    cast({any} as text); ({json} ->> '{path}'); json_extract_string({json}, '{path}'); string_split({text}, ',')[1]
    list_extract({list}, 1); array_to_string({list}, ','); typeof({any}); (v collate nocase); v[1:2]
  text_leaf: v; v; v; v; 'a'; '1'; ''; cast(null as text)
  of_text: lower; upper; trim; ltrim; md5; sha256; reverse; strip_accents; hex; url_encode; printf
  of_texts: rtrim; regexp_extract; concat_ws
  of_three: replace; regexp_replace; translate
  cut: left; right; substr; repeat
  path: a; $.a; $[*]
  json: j; j; to_json({any}); json_object('a', {any}); json_extract(j, '{path}'); {choice json}
  time: |
    {time_leaf}; {time_leaf}; {choice time}; ({time} + {span}); ({time} - {span}); (dt + {number_leaf}); date_trunc('{unit}', {time})
    last_day({time}); date({time}); ({time} at time zone 'UTC'); timezone('UTC', {time}); date_add({time}, {span})
    strptime({text}, '{format}'); to_timestamp({number}); make_date(i, 1, 1); epoch_ms(bi); time_bucket(iv, {time})
  time_leaf: dt; ts; tz; dt; ts; now(); current_date; current_timestamp; today(); localtimestamp; date '2020-01-01'; null::date
  unit: year; month; day; hour
  format: "%Y; %Y %z; %Y %n"
  span: iv; interval 1 day; interval '1 day'; interval (i) month; ({time} - {time}); ({span} * {number}); age({time}, {time}); to_days(i)
  truth: |
    b; true; ({number} > {number}); ({any} is null); not {truth}; ({truth} and {truth}); ({text} like 'a'); ({number} in (1, 2))
    contains({text}, 'a'); regexp_matches({text}, 'a'); list_contains({list}, 1); ({text} ~ 'a'); {choice truth}
  list: li; lv; [{number}, {number}]; [{text}]; string_split({text}, ','); list_sort({list}); ({list} || {list}); range(3); li[1:2]; {choice list}
  aggregate: |
    {gather}({any}); {gather}({any}); {add_up}({number}); {add_up}({number}); {add_up}({time}); {add_up}({number}) over ()
    count(*); count_if({truth}); sum({truth}); bool_or({truth}); string_agg({text}, ','); max_by({any}, i); min({any}, 2)
    {neighbour}({any}) over (order by i); lag({number}, 1, 0) over (order by i); {ranking}() over (order by i); unnest({list})
    percentile_cont(0.5) within group (order by {number}); percentile_disc(0.5) within group (order by {any})
    quantile_cont({number}, 0.5); coalesce(sum({number}), 0); round(avg({number}), 2); sum({number}) * 100.0 / count(*)
  gather: min; max; any_value; first; last; mode; list; array_agg; count; approx_count_distinct
  add_up: sum; sum; avg; median; stddev; var_pop; product
  neighbour: lag; lead; first_value; last_value
  ranking: row_number; rank; dense_rank; percent_rank; cume_dist
