about: A table has its `properties` after each run, a view its `view_security`, and `on_table_exists` can spare a table.
files:
  models/tuned.sql: |
    {{ config(materialized='table', file_format='ORC',
              properties={'partitioning': "array['id']", 'sorted_by': "array['n']", 'format_version': 2}) }}
    select 1 as id, {{ var('n', 1) }} as n
  models/loaded.sql: |
    {{ config(materialized='incremental', unique_key='id', properties={'partitioning': "array['id']"}) }}
    select * from {{ target.schema }}.inbox
  models/once.sql: "{{ config(materialized='table', on_table_exists='skip') }} select {{ var('n', 1) }} as n"
  models/shown.sql: "{{ config(view_security='invoker') }} select n from {{ ref('tuned') }}"
steps:
  - sql: create table inbox as select 1 as id
  - run:
  - run: "--vars '{n: 2}'"
  - query: select shown.n, once.n from shown, once
    rows: ["2|1"]
  - query: select file_format from "tuned$files"
    rows: [ORC]
  - query: select partition.id from "tuned$partitions" union all select partition.id from "loaded$partitions"
    rows: [1, 1]
