about: A column keeps its attributes when it widens, and the ALTER does not commit what a pre-hook deleted.
files:
  models/m.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns', pre_hook="delete from {{ this }}") }}
    select * from raw
steps:
  - sql: |
      create table m (id int auto_increment primary key, v varchar(3) not null default (concat('a', 'b')) comment 'c' check (v <> 'bad'));
      insert into m values (1, 'old');
      create table raw (id bigint, v varchar(9)); insert into raw values (2, 'bad')
  - run:
    fails: [constraint]
  - query: select * from m
    rows: ["1|old"]
  - sql: update raw set v = 'longer', id = 5000000000
  - run:
  - sql: insert into m () values ()
  - query: select * from m
    rows: ["5000000000|longer", "5000000001|ab"]
