about: With `--warn-error`, a test that warns fails the run and stops what is downstream.
files:
  models/parcels.sql: select nullif(1, 1) as id
  models/report.sql: select * from {{ ref('parcels') }}
  models/schema.yml: |
    models:
      - name: parcels
        columns:
          - name: id
            data_tests: [{not_null: {config: {severity: warn}}}]
steps:
  - run: --warn-error
    fails: [not_null_parcels_id]
  - query: select count(*) from report
    fails: [report]
  - run:
  - query: select count(*) from report
    rows: ["1"]
