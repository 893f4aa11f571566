about: A text key matches only itself, whatever collation the table or the batch has.
files:
  models/single.sql: "{{ config(materialized='incremental', unique_key='code') }} select * from raw"
  models/double.sql: "{{ config(materialized='incremental', unique_key=['code', 'part']) }} select * from raw"
  models/merged.sql: |
    {{ config(materialized='incremental', unique_key='code', incremental_strategy='merge') }} select * from raw
  snapshots/history.sql: |
    {% snapshot history %}{{ config(unique_key='code', strategy='check', check_cols='all') }}
    select * from raw {% endsnapshot %}
steps:
  - sql: create table raw (code text collate nocase, part int, n int); insert into raw values ('a', null, 1), ('7', 1, 2), ('007', 1, 3)
  - run:
  - sql: create or replace table raw (code text collate noaccent, part int, n int); insert into raw values ('A', null, 4)
  - run:
  - sql: create or replace table raw as select 7 as code, 1 as part, 5 as n
  - run:
  - query: |
      select list(n order by n) from single union all select list(n order by n) from double
      union all select list(n order by n) from merged
      union all select list(n order by n) from history where dbt_valid_to is null
    rows: ["[1, 3, 4, 5]", "[1, 3, 4, 5]", "[1, 3, 4, 5]", "[1, 3, 4, 5]"]
