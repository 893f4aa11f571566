files:
  models/fares.sql: select 1 as id, 5 as fare_eur
  models/pairs.sql: |
    select id from {{ ref('fares') }} as a, {{ ref('fares') }} as b
