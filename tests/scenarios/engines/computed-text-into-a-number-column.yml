about: Computed text that a stored number column would change is refused.
dialects:
- postgres
- duckdb
- sqlite
- mysql
files:
  models/m.sql: |-
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
    select id, a from raw
steps:
- sql: create table raw (id int not null, a int not null, b varchar(10) not null); insert into raw values (1,10,'x')
- run: null
- write:
    models/m.sql: |-
      {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
      select id, substr('x007', 2) as a from raw
- run: null
  fails:
  - a
- query: select * from m
  rows:
  - 1|10
