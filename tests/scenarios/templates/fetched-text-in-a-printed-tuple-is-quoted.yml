about: A fetched text inside a printed tuple has its quotes, and is not taken for a column.
files:
  # A table, since MySQL cannot read this query as a view in a session of another collation than its maker's.
  models/m.sql: |
    {{ config(materialized='table') }}
    {% set v = run_query("select 'kind' as t")[0][0] if execute else 1 %}
    select count(*) as n from (select 'kind' as kind union all select 'b' union all select 'c') as t
    where kind in {{ (v, 'z') }}
steps:
  - probe: delsert-catalog.json
  - run:
  - query: select n from m
    rows: ["1"]
