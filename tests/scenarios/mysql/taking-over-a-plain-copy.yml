about: The empty defaults that CREATE TABLE AS gives its columns do not stop a model from changing their types.
files:
  models/m.sql: |
    {{ config(materialized='table') }}
    select date '2020-01-02' as day, 7 as code, 2.5 as n, json_object('a', 1) as doc
steps:
  - sql: |
      create table raw (day int not null default 0, code varchar(3) not null default '', n int not null default 0, doc json);
      create table m as select * from raw
  - run:
  - run:
  - query: select day, code, n from m
    rows: ["2020-01-02|7|2.5"]
