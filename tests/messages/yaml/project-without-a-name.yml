files:
  dbt_project.yml: |
    profile: shop
  models/orders.sql: |
    select 1 as id
