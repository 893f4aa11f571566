files:
  models/fares.sql: "{{ config(materialized='incremental') }} select 1 as id"
  models/copy.sql: select * from {{ ref('fares') }}
  models/report.sql: |
    select ids from {{ ref('copy') }}
    where ids > 0
