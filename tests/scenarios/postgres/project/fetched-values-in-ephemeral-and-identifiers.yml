about: Fetched cells work inside an ephemeral model, an identifier and an escape string.
files:
  models/e.sql: |
    {{ config(materialized='ephemeral') }}
    {% set v = run_query("select 'abc' as t")[0][0] if execute else 1 %}
    select 1 as {{ v }}_id, E'{{ v }}\x21'::text as t
  models/m.sql: |
    {% set v = run_query("select 5 as i")[0][0] if execute else 1 %}
    select abc_id, t, {{ v }} as i from {{ ref('e') }}
steps:
  - run:
  - query: select * from m
    rows: ["1|abc!|5"]
