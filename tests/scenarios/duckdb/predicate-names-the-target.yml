about: On DuckDB, a predicate of delete+insert with a list key may call the table DBT_INCREMENTAL_TARGET.
files:
  models/stock.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key=['id'],
              incremental_predicates=['DBT_INCREMENTAL_TARGET.n > 0']) }}
    select * from inbox
steps:
  - sql: create table stock as select 1 as id, 5 as n; create table inbox as select 1 as id, 3 as n
  - run:
  - query: select id, n from stock
    rows: ["1|3"]
