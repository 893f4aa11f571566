about: The migration stops where the database is not as it assumes, under a careless client too.
files:
  models/first.sql: "{{ config(materialized='incremental', unique_key='id') }} select id from raw"
  models/second.sql: "{{ config(materialized='incremental', unique_key='id') }} select id, a from raw"
steps:
  - sql: create table raw as select 1 as id, 10 as a, 20 as b
  - run:
  - sql: create table taken as select 5 as id
    snapshot: true
    write:
      models/first.sql: "{{ config(materialized='incremental', unique_key='id', alias='free') }} select id from raw"
      models/second.sql: "{{ config(materialized='incremental', unique_key='id', alias='taken') }} select id, a from raw"
  - migrate:
    fails: [both, taken]
  - except: [mysql]
    query: select id from first
    rows: ["1"]
  - migrate:
    client: careless
  - query: select second.id, taken.id from second, taken
    rows: ["1|5"]
  - sql: drop table taken; create view theirs as select a from second
  - except: [postgres, sqlite]
    migrate:
    fails: [a view outside the project]
  - except: [postgres, sqlite]
    sql: drop view theirs
  - migrate:
  - query: select free.id, taken.a from free, taken
    rows: ["1|10"]
  - only: [postgres, sqlite]
    query: select a from theirs
    rows: ["10"]
