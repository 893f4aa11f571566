about: >-
  On SQLite a failed insert undoes the delete. It fails only with a sqlite3 of 3.52 or later on PATH, which runs the
  rest of an input, COMMIT included, after a run-time error.
files:
  models/ledger.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    select id, amount from inbox
steps:
  - sql: |
      create table ledger (id int, amount int not null); insert into ledger values (1, 10), (2, 20);
      create table inbox (id int, amount int); insert into inbox values (1, null), (2, 21);
  - run:
    fails: [amount]
  - query: select * from ledger
    rows: ["1|10", "2|20"]
