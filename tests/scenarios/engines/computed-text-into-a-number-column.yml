about: Computed text that a stored number column would change is refused.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
    select id, amount from raw
steps:
  - sql: |
      create table raw (id int not null, amount int not null, b varchar(10) not null);
      insert into raw values (1, 10, 'x')
  - run:
  - write:
      models/m.sql: |
        {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
        select id, substr('x007', 2) as amount from raw
  - run:
    except: [sqlite]
    fails: [amount]
  - run:
    only: [sqlite]
    fails: [would be changed]
  - query: select * from m
    rows: ["1|10"]
