about: A foreign key that uses the index which a load made on its key stops a delete like any other.
files:
  models/m.sql: "{{ config(materialized='incremental', unique_key='id') }} select * from raw"
steps:
  - sql: |
      create table digits (d int); insert into digits values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9), (10);
      create table raw (id int);
      insert into raw select a.d + 11 * b.d + 121 * c.d + 1331 * e.d from digits a, digits b, digits c, digits e
  - run:
  - sql: delete from raw where id <> 7
  - run:
  - query: select count(*) from information_schema.statistics
      where table_schema = database() and table_name = 'm' and index_name like 'delsert_key%'
    rows: ["1"]
  - sql: |
      /*!80400 set restrict_fk_on_non_standard_key = off */;
      create table notes (id int, foreign key (id) references m (id) on delete cascade);
      insert into notes values (7)
  - run:
    fails: [cascade, notes]
  - query: select id from notes
    rows: ["7"]
