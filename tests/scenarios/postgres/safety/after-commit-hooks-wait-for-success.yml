about: >-
  VACUUM works in an after_commit hook. When an inner post-hook fails, the load and the pre-hook are undone and no
  after_commit hook runs.
files:
  models/balances.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
              pre_hook="insert into trail values ('inside')",
              post_hook=[after_commit("vacuum analyze {{ this }}"),
                         {'sql': "insert into trail values ('after')", 'transaction': false},
                         "insert into positives select amount from {{ this }}"]) }}
    select id, amount from raw_balances
steps:
  - sql: |
      create table trail (what text);
      create table positives (amount int check (amount > 0));
      create table raw_balances (id int, amount int);
      insert into raw_balances values (1, 10), (2, 20);
  - run:
  - query: select * from trail
    rows: ["inside", "after"]
  - sql: update raw_balances set amount = -5 where id = 2
  - run:
    fails: [balances]
  - query: select * from balances
    rows: ["1|10", "2|20"]
  - query: select * from trail
    rows: ["inside", "after"]
