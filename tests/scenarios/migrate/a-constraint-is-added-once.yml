about: A stored table gets its contract's new constraints once, and the next runs accept them.
not_on: {sqlite: It cannot add a constraint to a table.}
files:
  models/m.sql: >
    {{ config(materialized='incremental', unique_key='id', on_schema_change='fail', indexes=[{'columns': ['a']}]) }}
    select id, a from raw
  models/m.yml: |
    models:
      - name: m
        config: {contract: {enforced: true}}
        columns: [{name: id, data_type: integer}, {name: a, data_type: integer}]
steps:
  - sql: create table raw as select 1 as id, 10 as a, 20 as b
  - run:
  - snapshot: true
    write:
      models/m.yml: |
        models:
          - name: m
            config: {contract: {enforced: true}}
            columns:
              - {name: id, data_type: integer, constraints: [{type: primary_key}]}
              - {name: a, data_type: integer, constraints: [{type: not_null}, {type: check, expression: a > 0}]}
  - migrate:
  - migrate:
  - run:
  - only: [postgres]
    query: select contype from pg_constraint where conrelid = 'm'::regclass and contype <> 'n'
    rows: [p, c]
  - only: [duckdb]
    migrate:
    says: [does not get the check constraint]
  - except: [mysql]
    sql: update raw set a = null
    run:
    fails: ["null"]
  - except: [duckdb]
    sql: update raw set a = -1
    run:
    fails: [constraint]
  - sql: update raw set a = 3
    run: --full-refresh
  - migrate:
  - query: select id, a from m
    rows: ["1|3"]
