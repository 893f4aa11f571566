about: >-
  Integer keys without a gap are deleted by their range alone. Repeats and NULLs do not pass for the keys that are missing.
  A stored fraction inside the range stays, and so does a row that the predicate spares.
files:
  models/whole.sql: >-
    {{ config(materialized='incremental', unique_key='id', meta={'delsert': {'null_keys': 'match'}}) }}
    select * from raw
  models/fractions.sql: >-
    {{ config(materialized='incremental', unique_key='id') }}
    select * from raw where id is not null
  models/spared.sql: >-
    {{ config(materialized='incremental', unique_key='id', incremental_predicates=['id <> 2']) }}
    select * from raw where id is not null
steps:
  - sql: |
      create table whole as select nullif(n, 5)::bigint as id, 0 as version from generate_series(0, 5) as n;
      create table fractions as select n / 2.0 as id, 0 as version from generate_series(2, 6) as n;
      create table spared as select * from whole where id is not null;
      create table raw as select id::bigint, 1 as version from unnest(array[1, 2, 3, null]) as id
  - run:
  - query: select id, version from whole order by 1
    rows: ["0|0", "1|1", "2|1", "3|1", "4|0", "NULL|1"]
  - query: select id::float8, version from fractions order by 1
    rows: ["1|1", "1.5|0", "2|1", "2.5|0", "3|1"]
  - query: select id, version from spared order by 1, 2
    rows: ["0|0", "1|1", "2|0", "2|1", "3|1", "4|0"]
  - sql: update raw set version = 2, id = case id when 2 then 1 else id end
  - run:
  - query: select id, version from whole order by 1
    rows: ["0|0", "1|2", "1|2", "2|1", "3|2", "4|0", "NULL|2"]
  - sql: truncate raw; insert into raw values (-9223372036854775808, 3), (-9223372036854775807, 3)
  - run:
  - run:
  - query: select count(*), count(*) filter (where version = 3) from whole
    rows: ["9|2"]
