command: compile --dialect mysql --schema shop
files:
  dbt_project.yml: |
    name: shop
    models:
      +meta:
        delsert: {test_before_commit: true}
  models/orders.sql: select 1 as id
