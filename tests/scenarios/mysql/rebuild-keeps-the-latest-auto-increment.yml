about: A rebuild keeps the counter as it is now, though the server has shown an older one before.
files:
  models/m.sql: "{{ config(materialized='table') }} select cast(1 as signed) as id"
steps:
  - sql: |
      create table m (id bigint not null auto_increment primary key); insert into m values (1);
      select auto_increment from information_schema.tables where table_schema = database();
      insert into m values (500)
  - run:
  - query: insert into m values (null); select max(id) from m
    rows: ["501"]
