about: config.get gives the defaults of dbt for tags, meta and on_schema_change.
files:
  models/m.sql: |
    select '{{ 'pii' in config.get('tags') }}' as tagged,
           '{{ config.get('meta').get('owner', 'nobody') }}' as owner,
           '{{ config.get('on_schema_change') }}' as policy
steps:
  - run:
  - query: select * from m
    rows: ["False|nobody|ignore"]
