about: An external model is a file with a view on it, in each format, and keeps its columns when it has no rows.
files:
  profiles.yml: |
    shop: {target: dev, outputs: {dev: {type: duckdb, path: ../db.duckdb, external_root: out}}}
  out/.keep: ""
  dbt_project.yml: "{name: shop, profile: shop, models: {+materialized: external}}"
  models/plain.sql: select * from inbox
  models/texts.sql: |
    {{ config(location="out/{{ this.name }}'s.csv.gz", delimiter='|', options={'null': 'NA'}) }} select * from inbox
  models/bare.sql: "{{ config(format='csv', options={'header': false}) }} select id, note from inbox"
  models/lines.sql: "{{ config(format='json', json_read_options={'columns': {'id': 'int', 'note': 'text'}}) }} from inbox"
  models/split.sql: "{{ config(options={'partition_by': 'id', 'overwrite': true}) }} select * from inbox"
  models/every.sql: |
    {{ config(materialized='table') }}
    {% for name in ['plain', 'texts', 'bare', 'lines', 'split'] %}
    select id, note from {{ ref(name) }} {{ 'union all' if not loop.last }}
    {% endfor %}
steps:
  - sql: create table inbox as from (values (1, 'a,b'), (2, null), (null, null)) as t (id, note); create table plain (x int)
  - run:
  - query: select id, note, count(*) from every group by all
    rows: ["1|a,b|5", "2|NULL|5", "NULL|NULL|5"]
  - sql: delete from inbox
  - run:
  - query: select count(*) from every
    rows: [0]
  - sql: insert into inbox values (3, 'c')
  - run:
  - query: select id, note, count(*) from every group by all
    rows: ["3|c|5"]
