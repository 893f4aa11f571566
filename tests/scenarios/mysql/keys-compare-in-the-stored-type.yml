about: A key of another type replaces the key that it is stored as. One that a unique index confuses fails the run.
files:
  models/m.sql: "{{ config(materialized='incremental', unique_key='code') }} select * from raw"
steps:
  - sql: |
      create table m (code varchar(20) unique, n int); insert into m values ('007', 1), ('7', 2), ('abc', 3);
      create table raw (code int, n int); insert into raw values (7, 20), (0, 30)
  - run:
  - sql: drop table raw; create table raw (code varchar(5), n int); insert into raw values ('ABC', 4), ('7', 5)
  - run:
    fails: [Duplicate]
  - run:
    client: careless
  - query: select * from m
    rows: ["007|1", "7|20", "abc|3", "0|30"]
  - sql: |
      drop table m; create table m (code bigint, n int); insert into m values (9007199254740992, 1), (9007199254740993, 2);
      drop table raw; create table raw (code varchar(20), n int); insert into raw values ('9007199254740993', 3)
  - run:
  - query: select * from m
    rows: ["9007199254740992|1", "9007199254740993|3"]
