files:
  dbt_project.yml: |
    name: shop
    profile: shop
    models: {shop: {sound: {+on_schema_change: fail},
                    faulty: {+on_schema_change: faill}}}
  models/sound/a.sql: select 1 as id
  models/faulty/b.sql: select 1 as id
  models/c.sql: select 1 as id
  models/schema.yml: |
    shared: &shared
      severity: mild
    models:
      - name: a
        columns:
          - {name: c, data_tests: [not_null]}
          - name: id
            data_tests:
              - not_null: {config: {severity: warn}}
              - unique: {config: {<<: *shared}}
      - name: c
        description: Has full_refresh set twice.
        config:
          full_refresh: true
          full_refresh: never
