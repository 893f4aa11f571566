about: A table and a materialized view that are rebuilt in place lose what their config and contract no longer ask for.
needs_postgres: {version: 14}
files:
  models/t.sql: |
    {{ config(materialized='table', unlogged=var('on'), contract={'enforced': var('on')},
              grants={'select': ['pinned_reader']} if var('on') else {}) }}
    select 1 as id
  models/m.sql: |
    {{ config(materialized='materialized_view', indexes=[{'columns': ['a' if var('on') else 'b']}]) }}
    select 1 as a, 2 as b
  models/s.yml: |
    models:
      - name: t
        columns: [{name: id, data_type: integer, constraints: [{type: primary_key}, {type: custom, expression: default 4}]}]
steps:
  - sql: create role pinned_reader
  - run: "--vars '{\"on\": true}'"
  - sql: create function n() returns bigint language sql begin atomic select count(*) from t, m; end
  - run: "--vars '{\"on\": true}'"
  - query: &table |
      select relpersistence, attnotnull, atthasdef, has_table_privilege('pinned_reader', oid, 'select')
      from pg_class join pg_attribute on (attrelid, attnum) = (oid, 1) where relname = 't'
    rows: ["u|t|t|t"]
  - run: "--vars '{\"on\": false}'"
  - query: *table
    rows: ["p|f|f|f"]
  - query: select tablename, right(indexdef, 3) from pg_indexes where schemaname = 'public'
    rows: ["m|(b)"]
