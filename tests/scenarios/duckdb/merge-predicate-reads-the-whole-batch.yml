about: A merge's predicate reads any column of the batch, even one that is not updated or not stored.
files:
  models/spared.sql: |
    {{ config(materialized='incremental', unique_key='id', incremental_strategy='merge', merge_update_columns=['n'],
              incremental_predicates=['DBT_INTERNAL_SOURCE.version > DBT_INTERNAL_DEST.version']) }}
    select * from raw
  models/ignored.sql: |
    {{ config(materialized='incremental', unique_key='id', incremental_strategy='merge',
              incremental_predicates=['DBT_INTERNAL_SOURCE.is_fix']) }}
    select * from raw
steps:
  - sql: |
      create table spared as from (values (1, 10, 1), (1, 11, 9), (2, 20, 5)) as t (id, n, version);
      create table ignored as from spared;
      create table raw as from (values (1, 12, 2, false), (2, 21, 3, true)) as t (id, n, version, is_fix)
  - run:
  - query: from spared
    rows: [1|12|1, 1|11|9, 2|20|5, 2|21|3]
  - query: from ignored
    rows: [1|10|1, 1|11|9, 1|12|2, 2|21|3]
