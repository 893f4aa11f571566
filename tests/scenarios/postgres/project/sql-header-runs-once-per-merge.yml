about: >-
  A sql_header that creates a temporary function serves the first build and a later merge alike, so it runs once per
  build.
dbt: Runs the header twice on the merge run and fails because the function already exists.
needs_postgres: {version: 15}
files:
  models/weights.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id') }}
    {% call set_sql_header(config) %}
    create function pg_temp.to_grams(kg int) returns int language sql as $$ select kg * 1000; $$;
    {% endcall %}
    select id, pg_temp.to_grams(kg) as grams from raw_weights
steps:
  - sql: |
      create table raw_weights (id int, kg int);
      insert into raw_weights values (1, 2), (2, 3);
  - run:
  - sql: |
      delete from raw_weights;
      insert into raw_weights values (2, 4), (3, 5);
  - run:
  - query: select * from weights
    rows: ["1|2000", "2|4000", "3|5000"]
