files:
  dbt_packages/geo/dbt_project.yml: "name: geo\n"
  dbt_packages/geo/models/towns.sql: select 1 as id
  dbt_packages/geo/models/geo.yml: |
    models:
      - name: towns
  models/mine.yml: |
    models:
      - name: towns
        columns: [{name: id, data_tests: [unique]}]
