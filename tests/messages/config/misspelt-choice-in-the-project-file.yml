files:
  dbt_project.yml: |
    name: shop
    profile: shop
    models:
      +materialized: incremental
      +on_schema_change: append_new_column
  models/orders.sql: |
    select 1 as id
