about: A run that stops between a table and its views leaves them readable, and the next run leaves nothing behind.
files:
  models/a.sql: |
    {{ config(materialized='table') }}
    select 1 as id, 2 as x
  models/b.sql: |
    {{ config(materialized='table') }}
    select 1 / (select n from raw) as q from {{ ref('a') }}
  models/v.sql: select a.* from {{ ref('a') }} a, {{ ref('b') }} b
  models/w.sql: select * from {{ ref('v') }}
steps:
  - sql: create table raw as select 1 as n
  - run:
  - sql: update raw set n = 0
  - write:
      models/a.sql: |
        {{ config(materialized='table') }}
        select 5 as id, 6 as y
  - run:
    fails: [zero]
  - query: select * from w
    rows: ["1|2"]
  - run:
    fails: [zero]
  - sql: update raw set n = 1
  - run:
  - query: select * from w
    rows: ["5|6"]
  - query: select count(*) from pg_class where relname like 'delsert_old%'
    rows: ["0"]
