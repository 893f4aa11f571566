files:
  models/fares.sql: select 1 as id, 5 as fare_eur
  models/report.sql: |
    select
      fare_euro
    from {{ ref('fares') }} as f
    where g.id > 0
  models/total.sql: select sum(fare_eur) as total from {{ ref('report') }}
