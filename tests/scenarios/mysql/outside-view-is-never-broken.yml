about: A rebuild fails if an outside view reads a column that would go. A rebuilt view keeps its security.
files:
  models/m.sql: "{{ config(materialized='table') }} select 1 as debit, 2 as credit, 3 as unread"
  models/v.sql: select debit from {{ ref('m') }}
steps:
  - run:
  - sql: create view theirs as select x.credit from m as x; alter sql security invoker view v as select debit from m
  - write:
      models/m.sql: "{{ config(materialized='table') }} select 2 as credit, 1 as owed"
      models/v.sql: select owed from {{ ref('m') }}
  - run:
  - query: select security_type from information_schema.views where table_schema = database() and table_name = 'v'
    rows: [INVOKER]
  - write:
      models/m.sql: "{{ config(materialized='table') }} select 1 as owed"
  - run:
    fails: [theirs, credit]
  - query: select * from theirs
    rows: ["2"]
