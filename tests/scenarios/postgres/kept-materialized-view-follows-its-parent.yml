about: With `continue`, a materialized view whose indexes differ never stays on the old rows of a rebuilt parent.
files:
  models/kettles.sql: "{{ config(materialized='table') }} select 1 as id"
  models/copied.sql: |
    {{ config(materialized='materialized_view', on_configuration_change='continue') }}
    select id from {{ ref('kettles') }}
steps:
  - run:
  - sql: create index on copied (id)
  - write:
      models/kettles.sql: "{{ config(materialized='table') }} select 2 as id"
  - run:
  - query: select id from copied
    rows: ["2"]
  - query: select count(*) from pg_class where starts_with(relname, 'delsert_old_')
    rows: ["0"]
