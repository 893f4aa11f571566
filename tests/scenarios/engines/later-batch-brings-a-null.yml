about: A column with no NULL in the first build takes one later.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
    select id, a from raw
steps:
  - sql: |
      create table raw (id int not null, a int not null, b varchar(10) not null);
      insert into raw values (1, 10, 'x')
  - run:
  - write:
      models/m.sql: |
        {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
        select id, nullif(a, 10) as a from raw
  - run:
  - query: select * from m
    rows: ["1|NULL"]
