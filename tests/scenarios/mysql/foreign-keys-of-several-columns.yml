about: A load may delete a row with all that refer to it, but none that another table's key refers to.
files:
  models/m.sql: "{{ config(materialized='incremental', unique_key='a') }} select * from raw"
steps:
  - sql: |
      create table m (a int, b int, up_a int, up_b int, primary key (a, b),
        foreign key (up_a, up_b) references m (a, b) on delete cascade);
      create table notes (x int, y int, foreign key (x, y) references m (a, b));
      insert into m values (1, 1, null, null), (1, 2, 1, 1), (2, 1, null, null); insert into notes values (2, 1);
      create table raw (a int, b int, up_a int, up_b int); insert into raw values (1, 3, null, null)
  - run:
  - sql: update raw set a = 2
  - run:
    fails: [notes]
  - query: select a, b from m
    rows: ["1|3", "2|1"]
