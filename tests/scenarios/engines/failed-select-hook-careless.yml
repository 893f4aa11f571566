about: A failing SELECT post-hook undoes the load under a careless client.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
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
                  post_hook="select nope from raw") }}
        select id, a from raw
  - run:
    client: careless
  - query: select * from m
    rows: ["1|10"]
