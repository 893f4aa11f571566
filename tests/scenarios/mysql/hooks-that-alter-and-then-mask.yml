about: DDL ahead of a masking hook works on a table and leaves no rows in a work table. On a load it is refused.
files:
  models/m.sql: |
    {{ config(materialized=var('kind', 'table'), post_hook=["alter table {{ this }} add masked int",
       "update {{ this }} set masked = {{ var('mask', 0) }}"]) }}
    select 1 as id
steps:
  - run:
  - run: "--vars '{mask: missing}'"
    fails: [missing]
  - sql: |
      set @sql = (select concat('create table seen as select * from ', table_name) from information_schema.tables
                  where table_schema = database() and table_name like 'delsert_new%');
      prepare look from @sql; execute look
  - query: select * from m union all select * from seen
    rows: ["1|0"]
  - run: "--vars '{kind: incremental}'"
    fails: [post-hook, commits]
