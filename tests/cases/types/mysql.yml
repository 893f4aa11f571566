set_up: >-
  create table typed (ti tinyint, i int, bi bigint, ui int unsigned, d9 decimal(9, 2), d60 decimal(60, 30), f float, db double,
  ch char(3), v varchar(20), lv varchar(2000), tx text, lt longtext, b boolean, dt date, ts datetime, t6 datetime(6), tm time)
store: create view <name> as <query>
catalog: >-
  select table_name, column_type from information_schema.columns
  where table_schema = database() and column_name = 'c' and table_name like 'q%'
# What only MariaDB prints: an integer's display width, and a note on how a time is stored.
ignored: (int)\(\d+\)| /\*.*
cases: 200
least_known_percent: 40
rules:
  query: |
    select {value} as c from typed
    select {value} as c from typed
    select {gather}({value}) as c from typed
    select {gather}({value}) as c from typed group by i
    select {gather}({value}) over () as c from typed
    with a as (select {value} as x from typed) select {use} as c from a
    with a as (select distinct {value} as x from typed) select {use} as c from a
    with a as (select {value} as x from typed) select x as c from a union all select x from a
    with a as (select {value} as c from typed) select c from a join a as b using (c)
  use: x; x; coalesce(x, x); ifnull(x, null); case when true then x end; min(x)
  gather: min; max; sum; avg; count
  value: |
    {column}; {column}; {column}; cast({value} as {type}); cast({value} as {type}); {function}({value}); (select {column} from typed)
    (db {arithmetic} {value}); coalesce({value}, {value}); case when b then {value} end; {constant}
  column: ti; i; bi; ui; d9; d60; f; db; ch; v; lv; tx; lt; b; dt; ts; t6; tm
  constant: 1; 1.5; 'a'; null; current_date; now(); date '2020-01-01'
  arithmetic: +; -; *; /
  function: lower; upper; date; last_day; sqrt; ln
  type: signed; char; char(5); char(600); date; datetime; datetime(3); time; decimal; decimal(9); decimal(12, 4); double
