about: A cast that would change a fetched value fails the run, whatever the query's comments say.
files:
  models/m.sql: |
    {{ config(materialized='table') }}
    {% set found = run_query("select max(cast(v as signed)) /* information_schema. */ from raw") %}
    select {{ found.columns[0].values()[0] if execute else 0 }} as v
steps:
  - sql: create table raw (v text); insert into raw values ('7x')
  - run:
    fails: [7x]
