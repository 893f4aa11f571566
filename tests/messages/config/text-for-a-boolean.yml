files:
  models/orders.sql: |
    select 1 as id
  models/schema.yml: |
    models:
      - name: orders
        config:
          materialized: table
          indexes: [{columns: [id], unique: "false"}]
