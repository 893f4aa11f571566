files:
  packages.yml: |
    packages:
      - {package: dbt-labs/dbt_utils, version: 1.3.0}
  models/orders.sql: |
    select 1 as id
