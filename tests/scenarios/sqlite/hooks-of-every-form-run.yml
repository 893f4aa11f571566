about: >-
  The evidence that a hook succeeded does not mistake one that changes nothing, or that writes to a view or a virtual
  table.
files:
  models/parts.sql: |
    {{ config(materialized='table', post_hook=[
         "delete from log where false",
         "update {{ this }} as p set id = 2 where p.id = 0",
         "with one as (select 1 as id) insert or ignore into log select id from one",
         "insert into main.log values (1) on conflict do nothing",
         "insert into log_view values (2)",
         "insert into words (words) values ('rebuild')",
         "create table if not exists log (id)",
         "drop table if exists absent",
         "create temp table scratch as select 3 as id",
         "replace into log select id from scratch",
         "create table 'odd name' (id); alter table `odd name` rename to other; drop table other",
         "select 1, 1; analyze"]) }}
    select 1 as id
steps:
  - sql: |
      create table log (id int primary key); create view log_view as select * from log;
      create trigger pass instead of insert on log_view begin insert or ignore into log values (new.id); end;
      create virtual table words using fts5 (word)
  - run:
  - run:
  - query: select * from log
    rows: ["1", "2", "3"]
