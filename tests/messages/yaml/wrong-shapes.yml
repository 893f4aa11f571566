files:
  models/a.sql: select 1 as id
  models/b.sql: select 1 as id
  models/c.sql: select 1 as id
  models/d.sql: select 1 as id
  models/e.sql: "{{ config(quoting={'identifier': 'false'}) }} select 1 as id"
  models/schema.yml: |
    models:
      - name: a
        config:
          - materialized: table
      - name: b
        columns:
          id: {data_tests: [unique]}
      - name: c
        columns:
          - name: id
            data_tests:
              -unique
      - name: d
        data_tests:
          - unique: {column_name: id, config: "severity:warn"}
