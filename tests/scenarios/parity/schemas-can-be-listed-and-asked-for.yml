about: "`list_schemas` and `adapter.check_schema_exists` answer from the database."
files:
  models/facts.sql: |
    {{ config(materialized='table') }}
    select '{{ adapter.check_schema_exists(target.database, target.schema) }}' as own,
           '{{ adapter.check_schema_exists(target.database, "no'such") }}' as other,
           '{{ true if list_schemas(target.database) else false }}' as listed
steps:
  - probe: delsert-catalog.json
  - probe: delsert-catalog.json
  - probe: delsert-catalog.json
  - run:
  - query: select * from facts
    rows: [True|False|True]
