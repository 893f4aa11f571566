about: A view that the project grants can still be written through.
files:
  models/v.sql: "{{ config(grants={'update': ['clerk']}) }} select id, note from raw where id > 0"
steps:
  - sql: create user if not exists clerk; create table raw (id int, note text); insert into raw values (1, 'a')
  - run:
  - run:
  - sql: update v set note = 'b'; insert into v values (2, 'c'); delete from v where id = 2
  - query: select * from raw
    rows: ["1|b"]
