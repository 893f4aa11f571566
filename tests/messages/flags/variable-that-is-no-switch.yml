env: {DBT_FULL_REFRESH: never}
files:
  models/orders.sql: |
    select 1 as id
