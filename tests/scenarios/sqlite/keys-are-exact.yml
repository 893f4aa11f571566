about: A key matches only itself, whatever the collation of the table or the affinity of the batch.
files:
  models/replaced.sql: "{{ config(materialized='incremental', unique_key='code') }} select * from raw"
  models/paired.sql: "{{ config(materialized='incremental', unique_key=['code', 'part']) }} select *, null as part from raw"
  models/whole.sql: "{{ config(materialized='incremental', unique_key=['part', 'code']) }} select *, 1 as part from raw"
  models/merged.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='code') }} select code, n from raw
  snapshots/history.sql: |
    {% snapshot history %}
    {{ config(unique_key='code', strategy='check', check_cols=['n']) }} select code, n from raw
    {% endsnapshot %}
steps:
  - sql: |
      create table raw (code collate rtrim, n int); insert into raw values ('a', 1), ('007', 2), ('q', 3), (8, 4);
      create table replaced (code collate nocase, n int);
      create table paired (code collate nocase, n int, part);
      create table whole (code collate nocase, n int, part);
      create table merged (code collate rtrim, n int);
      create table history (code collate nocase, n int, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to)
  - run:
  - sql: drop table raw; create table raw (code int, n int); insert into raw values ('A', 5), (7, 6), ('q ', 7), (8, 8)
  - run:
  - query: |
      select group_concat(n, '') from (select n from replaced order by n);
      select group_concat(n, '') from (select n from paired order by n);
      select group_concat(n, '') from (select n from whole order by n);
      select group_concat(n, '') from (select n from merged order by n);
      select group_concat(n, '') from (select n from history where dbt_valid_to is null order by n);
    rows: ["1235678", "1235678", "1235678", "1235678", "1235678"]
