about: An integer that a stored float column would round is refused.
dialects:
- postgres
- duckdb
- sqlite
- mysql
files:
  models/m.sql: |-
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
    select id, v from r1
steps:
- sql: create table r1 (id int, v double precision); create table r2 (id int, v bigint); insert into r1 values (1, 1.5); insert into r2 values (2, 9007199254740993)
- run: null
- write:
    models/m.sql: |-
      {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
      select id, v from r2
- run: null
  fails:
  - v
