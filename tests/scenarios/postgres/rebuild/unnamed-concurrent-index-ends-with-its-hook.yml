about: An index that a hook makes concurrently and with no name neither piles up nor outlives the hook.
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook=after_commit('create index concurrently on {{ this }} (id)')) }}
    select 1 as id, 2 as n
steps:
  - run:
  - sql: create index on t (n)
  - run:
  - run:
  - query: select indexname from pg_indexes where tablename = 't'
    rows: [t_id_idx, t_n_idx]
  - write: {models/t.sql: "{{ config(materialized='table') }} select 1 as id, 2 as n"}
  - run:
  - query: select indexname from pg_indexes where tablename = 't'
    rows: [t_n_idx]
