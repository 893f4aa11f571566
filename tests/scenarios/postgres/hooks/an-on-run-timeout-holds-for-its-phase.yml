about: A timeout from on-run-start holds for the later hooks of that phase, and for no model.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-start:
      - set statement_timeout = 1500
      - select pg_sleep({{ var('seconds', 0) }})
  models/seen.sql: "{{ config(materialized='table') }} select current_setting('statement_timeout') as wait"
steps:
  - run:
  - query: select wait from seen
    rows: ["0"]
  - run: '--vars "seconds: 20"'
    fails: [statement timeout]
