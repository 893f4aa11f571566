files:
  models/fares.sql: select 1 as id, 5 as fare_eur
  models/cheap.sql: |
    {{ config(materialized='ephemeral') }}
    select id from {{ ref('fares') }} where fare < 3
  models/one.sql: select id from {{ ref('cheap') }}
  models/two.sql: select id from {{ ref('cheap') }}
