files:
  models/fares.sql: select 1 as id, 5 as fare_eur, current_date as paid_on
  models/report.sql: |
    select
      fare_eur * 2 as doubled,
      doubled + 1 as raised,
      sum(tip) over () as tip,
      dateadd(month, 1, paid_on) as due_on,
      "cash" as method,
      "fare_euro"
    from {{ ref('fares') }}
    where raised > 0
