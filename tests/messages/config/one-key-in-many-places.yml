files:
  dbt_project.yml: |
    name: shop
    profile: shop
    model-paths: ["models"]
    models:
      shop:
        +materialized: incremental
        staging:
          +on_schema_change: fail
        marts:
          +on_schema_change: wrong_in_the_folder
          refunds:
            +on_schema_change: wrong_for_one_model
  models/schema.yml: |
    models:
      - name: orders
      - name: payments
        config: {on_schema_change: wrong_in_the_entry}
  models/marts/orders.sql: |
    -- The folder sets on_schema_change.
    select 1 as id
  models/marts/payments.sql: |
    select 1 as id
  models/marts/refunds.sql: |
    select 1 as id
  models/marts/returns.sql: |
    -- This sets on_schema_change.
    {{ config(on_schema_change='wrong_in_the_model') }}
    select 1 as id
