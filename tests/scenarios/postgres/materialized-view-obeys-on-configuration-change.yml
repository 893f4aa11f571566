about: With on_configuration_change set to fail, a change to a materialized view's indexes fails and leaves them as they were.
files:
  models/kettles.sql: |
    {{ config(materialized='materialized_view', on_configuration_change='fail', indexes=[{'columns': ['id']}]) }}
    select 1 as id, 2 as litres
steps:
  - run:
  - write:
      models/kettles.sql: |
        {{ config(materialized='materialized_view', on_configuration_change='fail', indexes=[{'columns': ['litres']}]) }}
        select 1 as id, 2 as litres
  - run:
    fails: [on_configuration_change]
  - query: select pg_get_indexdef(indexrelid, 1, true) from pg_index where indrelid = 'kettles'::regclass
    rows: [id]
  - write:
      models/kettles.sql: |
        {{ config(materialized='materialized_view', on_configuration_change='continue') }}
        select 1 as id, 3 as litres
  - run:
    says: [on_configuration_change is continue]
  - query: select litres from kettles
    rows: ["2"]
  - run: --full-refresh
  - query: select litres from kettles
    rows: ["3"]
  - sql: create index made_by_dbt on kettles (id)
  - write:
      models/kettles.sql: |
        {{ config(materialized='materialized_view', on_configuration_change='fail', indexes=[{'columns': ['id']}]) }}
        select 1 as id, 4 as litres
  - run:
  - run:
  - query: select litres from kettles
    rows: ["4"]
