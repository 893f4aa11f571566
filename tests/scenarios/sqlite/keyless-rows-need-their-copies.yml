about: Rows whose whole key is NULL are replaced only by their copies, each copy counting once, in the loaded columns.
files:
  models/visits.sql: "{{ config(materialized='incremental', unique_key=['a', 'b']) }} select * from raw"
  models/merged.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id',
              on_schema_change='append_new_columns') }}
    select id, page from single
steps:
  - sql: |
      create table raw (a int, b int, page text);
      insert into raw values (null, null, 'x'), (null, null, 'x'), (null, null, 'y'), (1, null, 'z');
      create table single (id int, page text); insert into single values (null, 'x');
      create table merged (id int, page text collate nocase, note text); insert into merged values (null, 'x', 'kept')
  - run:
  - sql: update raw set page = 'w' where a = 1; insert into raw values (null, null, null)
  - run:
  - sql: update raw set page = 'y' where rowid = 1; update single set page = 'X'
  - run: --select visits
    fails: [visits, null_keys]
  - run: --select merged
    fails: [merged, null_keys]
  - query: select page from visits union all select page || note from merged
    rows: [x, x, "y", w, "NULL", xkept]
