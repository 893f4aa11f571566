about: A column constraint's `expression` follows its keyword, so a default is kept and `deferrable` is valid SQL.
files:
  models/counted.sql: |
    {{ config(materialized='table') }} select 1 as n
  models/keyed.sql: |
    {{ config(materialized='table') }} select 1 as id
  models/schema.yml: |
    models:
      - name: counted
        config: {contract: {enforced: true}}
        columns: [{name: n, data_type: integer, constraints: [{type: not_null, expression: default 4}]}]
      - name: keyed
        config: {contract: {enforced: true}}
        columns: [{name: id, data_type: integer, constraints: [{type: unique, expression: deferrable}]}]
steps:
  - run: --select counted
  - query: select column_default from information_schema.columns where table_name = 'counted'
    rows: ["4"]
  - run: --select keyed
  - run: --select keyed
  - run: --select keyed
  - query: select contype, condeferrable from pg_constraint where conrelid = 'keyed'::regclass
    rows: ["u|t"]
