about: A variable whose name was fetched is found.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    vars: {rate_eu: 20}
  models/m.sql: |
    {% set v = run_query("select 'eu' as t")[0][0] if execute else 1 %}
    select {{ var('rate_' ~ v, 0) }} as rate
steps:
  - probe: delsert-catalog.json
  - run:
  - query: select rate from m
    rows: ["20"]
