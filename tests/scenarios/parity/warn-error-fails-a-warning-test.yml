about: With `--warn-error`, a test that warns fails the run and stops what is downstream.
files:
  models/parcels.sql: select nullif(1, 1) as id
  models/report.sql: |
    {{ config(materialized='table') }}
    select {{ var('edition') }} as edition from {{ ref('parcels') }}
  models/schema.yml: |
    models:
      - name: parcels
        columns:
          - name: id
            data_tests: [{not_null: {config: {severity: warn}}}]
steps:
  - run: "--vars '{edition: 1}'"
  - run: "--vars '{edition: 2}' --warn-error"
    fails: [not_null_parcels_id]
  - query: select edition from report
    rows: ["1"]
