about: A merge updates a row without a key only from its own copy, to the letter.
files:
  models/visits.sql: |
    {{ config(materialized='incremental', unique_key=['a', 'b'], incremental_strategy='merge') }} select * from raw
steps:
  - sql: create table raw (a int, b int, note text collate nocase); insert into raw values (null, null, 'x'), (1, null, 'x')
  - run:
  - sql: update raw set note = 'y' where a = 1
  - run:
  - sql: update raw set note = 'X'
  - run:
    fails: [visits, null_keys]
  - query: from visits
    rows: [NULL|NULL|x, 1|NULL|y]
