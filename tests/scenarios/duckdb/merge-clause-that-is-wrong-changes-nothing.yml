about: A clause with a mistake is refused by the compile, or undoes the whole run.
files:
  models/stock.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id',
              merge_update_condition='nope > 0', pre_hook='delete from stock') }}
    select 1 as id
  models/both.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id',
              merge_update_condition='true', merge_clauses={'when_matched': [{'action': 'delete'}]}) }}
    select 1 as id
  models/odd.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id',
              merge_clauses={'when_matched': [{'action': 'insert'}]}) }}
    select 1 as id
steps:
  - sql: create table stock as select 7 as id
  - run: -s both odd
    fails: [cannot go with, "action: insert"]
  - run: -s stock
    fails: [nope]
  - run: -s stock
    client: careless
  - query: from stock
    rows: [7]
