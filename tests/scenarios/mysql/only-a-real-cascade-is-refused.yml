about: A load fails if its delete would change other rows through a foreign key, and runs if it would not.
files:
  models/m.sql: "{{ config(materialized='incremental', unique_key='id') }} select * from raw"
steps:
  - sql: |
      create table m (id int primary key, boss int, foreign key (boss) references m (id) on delete cascade);
      create table notes (id int, foreign key (id) references m (id) on delete set null);
      insert into m values (1, null), (2, 1), (3, null); insert into notes values (3);
      create table raw (id int, boss int); insert into raw values (2, 1), (4, null)
  - run:
  - sql: delete from raw; insert into raw values (1, null)
  - run:
    fails: [cascade, merge]
  - sql: update raw set id = 3
  - run:
    fails: [notes, merge]
  - run:
    client: careless
  - query: select m.id, notes.id from m left join notes using (id)
    rows: ["1|NULL", "2|NULL", "3|3", "4|NULL"]
