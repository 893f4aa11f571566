about: sync_all_columns widens an integer column to a float.
not_on:
  sqlite: Its scripts cannot add, drop or retype a column.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
              on_schema_change='sync_all_columns') }}
    select id, a from raw
steps:
  - sql: |
      create table raw (id int not null, a int not null, b varchar(10) not null);
      insert into raw values (1, 10, 'x')
  - run:
  - sql: delete from raw; insert into raw values (2, 20, 'y')
  - write:
      models/m.sql: |
        {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
                  on_schema_change='sync_all_columns') }}
        select id, (a + 0.5)::double precision as a from raw
  - run:
  - query: select id from m where a in (10, 20.5)
    rows: ["1", "2"]
