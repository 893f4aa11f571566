about: A `fail_calc` that comes to NULL is an error, not a pass.
trino: true
files:
  models/parcels.sql: select 1 as id
  tests/weights.sql: |
    {{ config(fail_calc='sum(weight)', severity='warn') }}
    select nullif(id, 1) as weight from {{ ref('parcels') }}
steps:
  - run:
    fails: [weights, fail_calc must give a number]
