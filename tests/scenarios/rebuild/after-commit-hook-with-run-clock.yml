about: A hook outside the transaction may ask is_incremental() in a model that reads the clock of the run.
files:
  models/t.sql: |
    {{ config(materialized='incremental', unique_key='id',
              post_hook={'sql': "insert into log values ('{{ is_incremental() }}')", 'transaction': false}) }}
    select 1 as id, '{{ run_started_at }}'::text as at
steps:
  - sql: create table log (s text)
  - run:
  - run:
  - query: select count(*) from log
    rows: ["2"]
