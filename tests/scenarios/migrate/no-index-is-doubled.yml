about: A renamed table has each index once, a new one is added, and a table that was never built is passed over.
files:
  models/m.sql: "{{ config(materialized='incremental', unique_key='id', indexes=[{'columns': ['a']}]) }} select id, a, b from raw"
  models/unbuilt.sql: "{{ config(materialized='incremental', unique_key='id') }} select id, a from raw"
steps:
  - sql: create table raw as select 1 as id, 10 as a, 20 as b
  - run: -s m
  - run: -s m
  - snapshot: true
    write:
      models/m.sql: >
        {{ config(materialized='incremental', unique_key='id', alias='n',
          indexes=[{'columns': ['a']}, {'columns': ['b'], 'unique': true}]) }}
        select id, a, b from raw
      models/unbuilt.sql: >
        {{ config(materialized='incremental', unique_key='id', alias='later', indexes=[{'columns': ['a']}]) }}
        select id, a, cast(1 as decimal(9, 0)) as c from raw
  - migrate:
  - migrate:
  - sql: update raw set id = 3, b = 21
    run:
  - migrate:
  - only: [postgres]
    query: select count(*) from pg_indexes where tablename = 'n'
    rows: ["2"]
  - only: [duckdb]
    query: select count(*) from duckdb_indexes() where table_name = 'n'
    rows: ["2"]
  # The third is the index on the key.
  - only: [sqlite]
    query: select count(*) from pragma_index_list('n')
    rows: ["3"]
  - only: [mysql]
    query: select count(*) from information_schema.statistics where table_schema = database() and table_name = 'n'
    rows: ["2"]
  - sql: update raw set id = 4
    run: -s m
    fails: [delsert_index_]
    only: [postgres, mysql]
  - run: --full-refresh
  - query: select c from later
    rows: ["1"]
