files:
  dbt_project.yml: |
    name: shop
    profile: shop
    models:
      shop:
        marts: {+materialized: table}
        stagign: {+materialized: table}
        persist_docs: {relation: true}
  models/marts/a.sql: select 1 as id
  models/staging/b.sql: select 1 as id
