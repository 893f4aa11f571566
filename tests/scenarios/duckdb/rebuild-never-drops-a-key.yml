about: A rebuild that would lose someone's primary key fails, and names it.
dbt: Drops the key.
files:
  models/m.sql: "{{ config(materialized='table') }} select 2 as id"
steps:
  - sql: create table m (id int primary key); insert into m values (1)
  - run:
    fails: [PRIMARY KEY]
  - query: select id from m
    rows: ["1"]
