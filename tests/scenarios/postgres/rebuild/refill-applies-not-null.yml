about: A not_null added to a contract is enforced also on a table that a function pins.
needs_postgres: {version: 14}
files:
  models/t.sql: |
    {{ config(materialized='table') }}
    select 1 as id
  models/s.yml: |
    models:
      - name: t
        config: {contract: {enforced: true}}
        columns:
          - {name: id, data_type: integer}
steps:
  - run:
  - sql: create function n() returns bigint language sql begin atomic select count(*) from t; end
  - write:
      models/s.yml: |
        models:
          - name: t
            config: {contract: {enforced: true}}
            columns:
              - {name: id, data_type: integer, constraints: [{type: not_null}]}
  - run:
  - query: select attnotnull::int from pg_attribute where attrelid = 't'::regclass and attname = 'id'
    rows: ["1"]
