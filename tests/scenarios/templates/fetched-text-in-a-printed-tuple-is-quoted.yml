about: A fetched text inside a printed tuple has its quotes, and is not taken for a column.
files:
  models/m.sql: '{% set v = run_query("select ''kind''::text as t")[0][0] if execute else 1 %}

    select count(*) as n from (values (''kind''), (''b''), (''c'')) t (kind) where kind in {{ (v, ''z'') }}

    '
steps:
- probe: delsert-catalog.json
- run:
- query: select n from m
  rows:
  - '1'
