about: New rows hold NULL, not a made-up zero, in a column that the model no longer selects.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
              on_schema_change='append_new_columns') }}
    select id, count(*) as n from raw group by id
steps:
  - sql: |
      create table raw (id int not null, a int not null, b varchar(10) not null);
      insert into raw values (1, 10, 'x')
  - run:
  - sql: delete from raw; insert into raw values (2, 20, 'y')
  - write:
      models/m.sql: |
        {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
                  on_schema_change='append_new_columns') }}
        select id from raw
  - run:
  - query: select * from m
    rows: ["1|1", "2|NULL"]
