about: >-
  A column moves to another model with the view that reads it. The old parent waits, by name, until that view has moved.
files:
  models/a.sql: |
    {{ config(materialized='table') }}
    select 1 as id, 2 as x
  models/v.sql: select x from {{ ref('a') }}
steps:
  - run:
  - write:
      models/a.sql: |
        {{ config(materialized='table') }}
        select 1 as id
      models/b.sql: |
        {{ config(materialized='table') }}
        select 3 as x
      models/v.sql: select x from {{ ref('b') }}
  - run:
    fails: [public.v, run it first]
  - run: --select +v
  - run:
  - query: select * from v
    rows: ["3"]
  - query: select count(*) from pg_class where relname like 'delsert_old%'
    rows: ["0"]
