about: Under `ignore` only text widens, and it keeps its default, comment, collation, check and NOT NULL.
files:
  models/m.sql: "{{ config(materialized='incremental', unique_key='id') }} select * from raw"
steps:
  - sql: |
      create table m (id int, a varchar(4) collate utf8mb4_bin not null default 'it''s' comment 'c' check (a <> 'bad'),
        b varchar(2) default (concat('x', 'y')), c varchar(2));
      create table raw (id int, a char(9), b text, c varchar(9)); insert into raw values (1, 'longer', 'longer', 'longer')
  - run:
  - sql: insert into m (id) values (2); update raw set a = 'bad'
  - run:
    fails: [constraint]
  - query: select * from m
    rows: ["1|longer|longer|longer", "2|it's|xy|NULL"]
  - query: |
      select column_type, collation_name, is_nullable, column_comment from information_schema.columns
      where table_schema = database() and table_name = 'm' and column_name = 'a'
    rows: ["varchar(9)|utf8mb4_bin|NO|c"]
