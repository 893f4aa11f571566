about: dbt 1.11 runs a `sql_header` only for models and snapshots.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    data_tests: {+sql_header: "insert into log values ('test');"}
    seeds: {+sql_header: "insert into log values ('seed');"}
  tests/nothing.sql: select 1 as n where false
  seeds/zones.csv: "id\n1\n"
steps:
  - sql: create table log (note text)
  - run:
  - query: select note from log
    rows: []
