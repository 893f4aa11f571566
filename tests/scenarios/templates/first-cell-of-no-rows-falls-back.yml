about: The first cell of an empty result is false, so `or` gives the fallback.
files:
  models/m.sql: |
    {% set v = run_query('select 1 as i where false').columns[0][0] if execute else 1 %}
    select {{ v or 3 }} as v
steps:
  - probe: delsert-catalog.json
  - run:
  - query: select v from m
    rows: ["3"]
