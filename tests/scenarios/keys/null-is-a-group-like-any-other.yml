about: Where the key is the query's GROUP BY, the row of the NULL group is replaced by its new totals.
dbt: Adds another row for that group on each run.
trino: true
files:
  models/totals.sql: |
    {{ config(materialized='incremental', unique_key='zone') }}
    with counted as (select region, count(*) as visits from raw_visits group by region)
    select region as zone, visits from counted
steps:
  - sql: create table raw_visits (region int); insert into raw_visits values (null), (7)
  - run:
  - sql: insert into raw_visits values (null)
  - run:
  - query: select zone, visits from totals
    rows: ["NULL|2", "7|1"]
