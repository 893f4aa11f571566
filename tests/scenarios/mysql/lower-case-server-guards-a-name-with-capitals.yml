about: On a server that stores names in lower case, a model with capitals keeps its foreign keys' rows and its views.
server: lower_case_names
files:
  models/Orders.sql: "{{ config(materialized='incremental', unique_key='id') }} select 1 as id, 2 as amount"
  models/Shown.sql: select * from {{ ref('Orders') }}
steps:
  - sql: |
      create table Orders (id int primary key, amount int); insert into Orders values (1, 2);
      create table notes (id int, foreign key (id) references Orders (id) on delete cascade);
      insert into notes values (1)
  - run:
    fails: [cascade, notes]
  - run: --full-refresh
    fails: [the foreign key of notes]
  - query: select id from notes
    rows: ["1"]
  - sql: drop table notes; create view outside as select amount from Orders
  - run:
  - write:
      models/Orders.sql: "{{ config(materialized='table') }} select 1 as id, 3 as total"
    run: --full-refresh
    fails: [outside, amount]
  - sql: drop view outside
  - run: --full-refresh
    query: select total from shown
    rows: ["3"]
