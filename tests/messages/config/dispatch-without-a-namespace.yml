files:
  dbt_project.yml: |
    name: shop
    dispatch:
      - macro-namespace: dbt_utils
        search_order: [shop, dbt_utils]
