about: A merge updates a row whose whole key is NULL only with its own copy, to the letter.
files:
  models/m.sql: "{{ config(materialized='incremental', unique_key='id', incremental_strategy='merge') }} select * from raw"
steps:
  - sql: create table raw (id int, v varchar(5)); insert into raw values (null, 'a'), (1, 'b')
  - run:
  - run:
  - sql: update raw set v = upper(v)
  - run:
    fails: [null_keys]
  - run:
    client: careless
  - query: select * from m
    rows: ["NULL|a", "1|b"]
