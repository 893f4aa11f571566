about: >-
  When a batch brings a longer varchar, the column grows in place. Its position, its index and a view that reads it all
  remain.
dbt: Succeeds, but the column moves to the end and both the unique index and the view are gone.
files:
  models/parts.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
              indexes=[{'columns': ['code'], 'unique': true}]) }}
    select id, code::varchar({{ var('width', 4) }}) as code, qty from raw_parts
steps:
  - sql: |
      create table raw_parts (id int, code text, qty int);
      insert into raw_parts values (1, 'nut', 5), (2, 'bolt', 6);
  - run:
  - sql: |
      create view part_codes as select code from parts;
      delete from raw_parts;
      insert into raw_parts values (2, 'anchor-bolt', 7);
  - run: '--vars "{width: 20}"'
  - query: |
      select 'columns', string_agg(column_name, ',' order by ordinal_position) from information_schema.columns where table_name = 'parts'
      union all select 'indexes', count(*)::text from pg_indexes where tablename = 'parts' and indexdef like 'CREATE UNIQUE%(code)'
      union all select 'views', count(*)::text from pg_views where viewname = 'part_codes'
    rows: ["columns|id,code,qty", "indexes|1", "views|1"]
  - query: select id, code, qty from parts
    rows: ["1|nut|5", "2|anchor-bolt|7"]
  - query: select * from part_codes
    rows: ["nut", "anchor-bolt"]
