set_up: >-
  create table typed (i integer, bi bigint, v varchar(3), t text, r real, db double, n decimal(9, 2), d date, b Boolean,
  bl blob, bare)
store: create table <name> as <query>
materialized: table
catalog: select m.name, p.type from sqlite_master as m, pragma_table_info(m.name) as p where p.name = 'c' and m.name like 'q%'
cases: 100
least_known_percent: 40
rules:
  query: |
    select {value} as c from typed
    select {value} as c from typed group by i
    with a as (select {value} as x from typed) select x as c from a
    select distinct c from (select {value} as c from typed) as a left join (select 1) as b on true
    with a as (select {value} as x from typed) select x as c from a union all select x from a
    select {value} as c from typed union select {value} from typed
    with a as (select {value} as c from typed) select c from a full join a as b using (c)
  value: |
    {column}; {column}; {column}; ({value}); cast({value} as {type}); cast({value} as {type}); (select {value} from typed)
    {computed}
  computed: +{column}; coalesce({column}, {column}); case when b then i else i end; {column} + 1; 1; 'a'; {column} = 1
  column: i; bi; v; t; r; db; n; d; b; bl; bare
  type: int; integer; bigint; text; varchar(3); real; float; double; numeric; decimal(9, 2); date; boolean; blob; string
