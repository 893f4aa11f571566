about: A routine that runs DDL follows the swap. If it also changes the model's rows, the build is refused.
files:
  models/m.sql: |
    {{ config(materialized='table', post_hook="call " ~ var('routine', 'add_index')) }}
    select {{ var('id', 1) }} as id
steps:
  - sql: |
      create procedure add_index() create index by_id on m (id);
      delimiter //
      create procedure index_and_mask() begin create index by_id on m (id); update `m` set id = 0; end //
  - run:
  - run:
  - query: select index_name from information_schema.statistics where table_schema = database()
    rows: [by_id]
  - run: "--vars '{routine: index_and_mask, id: 2}'"
    fails: [routine, UPDATE hook]
  - query: select id from m
    rows: ["1"]
