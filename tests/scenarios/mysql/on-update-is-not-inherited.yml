about: A merge leaves alone a column that the source updates by itself.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', merge_update_columns=['a']) }}
    select * from raw
steps:
  - sql: |
      create table raw (id int primary key, a int, t timestamp default current_timestamp on update current_timestamp);
      insert into raw values (1, 1, '2020-01-01 00:00:00')
  - run:
  - sql: update raw set a = 2, t = '2021-01-01 00:00:00'
  - run:
  - query: select * from m
    rows: ["1|2|2020-01-01 00:00:00"]
