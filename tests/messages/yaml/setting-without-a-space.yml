files:
  dbt_project.yml: |
    name: shop
    profile: shop
    models:
      shop:
        marts:
          +materialized:table
  models/marts/a.sql: select 1 as id
