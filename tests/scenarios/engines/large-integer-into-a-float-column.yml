about: An integer that a stored float column would round is refused.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
    select id, amount from r1
steps:
  - sql: |
      create table r1 (id int, amount double precision);
      create table r2 (id int, amount bigint);
      insert into r1 values (1, 1.5);
      insert into r2 values (2, 9007199254740993)
  - run:
  - write:
      models/m.sql: |
        {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
        select id, amount from r2
  - run:
    except: [sqlite]
    fails: [amount]
  - run:
    only: [sqlite]
    fails: [would be changed]
