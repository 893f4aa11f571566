about: A test stores its failures in the audit schema.
files:
  models/m.sql: |
    {{ config(materialized='table') }}
    select 1 as id union all select 1 union all select 2
  models/s.yml: |
    models:
      - name: m
        columns:
          - name: id
            tests:
              - unique: {config: {store_failures: true, severity: warn}}
steps:
  - run:
  - run:
  - only: [postgres]
    query: select * from public_dbt_test__audit.unique_m_id
    rows: ["1|2"]
  - only: [duckdb]
    query: select * from main_dbt_test__audit.unique_m_id
    rows: ["1|2"]
  - only: [sqlite]
    query: attach 'main_dbt_test__audit.db' as audit; select * from audit.unique_m_id
    rows: ["1|2"]
  - only: [mysql]
    query: |
      set @failures = concat('select * from ', database(), '_dbt_test__audit.unique_m_id');
      prepare failures from @failures;
      execute failures
    rows: ["1|2"]
