about: A fetched float that is whole is pasted with its point, so a division by it is no integer division.
not_on:
  sqlite: It gets fetched values only by a probe.
files:
  models/m.sql: |
    {{ config(materialized='table') }}
    {% set v = run_query("select 2.0::float8 as f")[0][0] if execute else 1 %}
    select 1 / {{ v }} = 0.5 as ok
steps:
  - run:
  - query: select count(*) from m where ok
    rows: ["1"]
