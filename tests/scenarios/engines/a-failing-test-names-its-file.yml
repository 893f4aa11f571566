about: A failing test keeps its line when it is asked for its rows too.
trino: true
files:
  tests/t.sql: select * from raw
steps:
  - sql: create table raw (id int); insert into raw values (1), (2)
  - run: --show-failures 1
    fails: ["test t: failures = 2"]
  - run:
    only: [postgres, duckdb, sqlite, trino]
    fails: ["test t: failures = 2", "rows: delsert show -s t", "file: tests/t.sql:1"]
