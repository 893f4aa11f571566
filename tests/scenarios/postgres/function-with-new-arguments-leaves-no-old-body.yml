about: A change of an argument's type fails until the old function is dropped, since calls would still reach that.
dbt: It keeps both functions, and the view goes on showing 6.
files:
  functions/scaled.sql: select n * 2
  functions/schema.yml: |
    functions: [{name: scaled, arguments: [{name: n, data_type: integer}], returns: {data_type: bigint}}]
  models/totals.sql: select {{ function('scaled') }}(3) as total
steps:
  - run:
  - write:
      functions/scaled.sql: select n * 10
      functions/schema.yml: |
        functions: [{name: scaled, arguments: [{name: n, data_type: bigint}], returns: {data_type: bigint}}]
  - run:
    fails: [exists with other arguments, drop the old function]
  - query: select total, (select count(*) from pg_proc where proname = 'scaled') from totals
    rows: ["6|1"]
  - sql: drop function scaled(integer) cascade
  - run:
  - sql: create function scaled(text) returns text language sql as 'select $1'
  - run:
  - query: select total, scaled('own') from totals
    rows: ["30|own"]
