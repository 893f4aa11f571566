about: >-
  A load fails if its delete would reach another table's rows, or other rows of its own. Any other load goes through.
dbt: Deletes them too.
needs_postgres: {version: 15}
files:
  models/members.sql: "{{ config(materialized='incremental', unique_key='id', incremental_strategy=var('by', none)) }} select * from raw"
steps:
  - sql: |
      create table members (id int primary key, sponsor int references members on delete cascade);
      insert into members values (1, null), (2, null), (3, 2), (4, null);
      create table remarks (member_id int references members on delete set null) partition by hash (member_id);
      create table all_remarks partition of remarks for values with (modulus 1, remainder 0);
      insert into remarks values (1);
      create table raw (id int, sponsor int); insert into raw values (4, null), (5, null)
  - run:
  - sql: delete from raw; insert into raw values (1, null)
  - run:
    fails: [members, remarks, merge]
  - run: '--vars "{by: merge}"'
  - sql: delete from raw; insert into raw values (2, null)
  - run:
    fails: [cascade, merge]
  - sql: insert into raw values (3, 2)
  - run:
  - query: select (select count(*) from members), (select member_id from remarks)
    rows: ["5|1"]
