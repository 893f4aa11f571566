about: A snapshot whose key arrives as a timestamp instead of a date still matches its stored rows.
files:
  snapshots/hist.sql: |
    {% snapshot hist %}
    {{ config(unique_key='day', strategy='check', check_cols=['v']) }}
    select * from raw
    {% endsnapshot %}
steps:
- sql: create table raw as select date '2024-01-01' as day, 1 as v
- &id001
  run:
- sql: alter table raw alter day type timestamp
- *id001
- query: select count(*) from hist where dbt_valid_to is null
  rows:
  - '1'
