about: A profile that sorts in descending order by default changes neither a table's columns nor a probe.
files:
  profiles.yml: |
    shop:
      target: dev
      outputs:
        dev: {type: duckdb, path: db.duckdb, settings: {default_order: desc}}
  models/m.sql: |
    {{ config(materialized='incremental', unique_key='a', on_schema_change='append_new_columns') }}
    select 1 as a, 2 as b{{ var('more', '') }}
steps:
  - run:
  - run: "--vars '{more: \", 3 as c\"}'"
    query: select * from m
    rows: ["1|2|3"]
  - sql: create table raw (x text, y text); insert into raw values ('p', 'q'), ('r', 's')
    write:
      models/m.sql: null
      models/listed.sql: |
        {% set raw = api.Relation.create(schema='main', identifier='raw') %}
        select '{{ adapter.get_columns_in_relation(raw) | map(attribute='name') | join }}' as names
      models/asked.sql: |
        select '{{ run_query('select x from raw').columns[0].values() | sort | join if execute }}' as cells
    probe: catalog.json
  - run: --catalog catalog.json
    query: select * from listed, asked
    rows: ["xy|pr"]
