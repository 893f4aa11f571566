about: A test whose template fetches a value holds its model back too.
not_on: {mysql: No rollback undoes its DDL., sqlite: Its scripts fetch no values.}
files:
  models/m.sql: |
    {{ config(materialized='table') }}
    {% if execute %}{% set extra = run_query('select 100').columns[0].values()[0] %}{% endif %}
    select id + {{ extra }} as id from raw
  tests/small.sql: |
    {% if execute %}{% set most = run_query('select most from limits').columns[0].values()[0] %}{% endif %}
    select * from {{ ref('m') }} where id > {{ most }}
steps:
  - sql: create table raw as select 1 as id; create table limits as select 101 as most
  - run: --test-before-commit
  - sql: update raw set id = 2
  - run: --test-before-commit
    fails: ["m fails its tests", "test small: failures = 1"]
  - query: select id from m
    rows: ["101"]
