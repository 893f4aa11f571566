about: A fetched time prints its fraction of a second with six digits, as Python does.
files:
  models/m.sql: |
    {{ config(materialized='table') }}
    {% set row = run_query('select max(part), max(whole) from raw').rows[0] if execute else ['', ''] %}
    select '{{ row[0] }}'::text as part, '{{ row[1] }}'::text as whole
steps:
  - sql: create table raw as select timestamp '2024-01-02 03:04:05.5' as part, timestamp '2024-01-02 03:04:05' as whole
  - run:
  - query: select * from m
    rows: ["2024-01-02 03:04:05.500000|2024-01-02 03:04:05"]
