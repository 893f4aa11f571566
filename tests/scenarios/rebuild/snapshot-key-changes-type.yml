about: A snapshot whose key arrives as a timestamp instead of a date still matches its stored rows.
not_on:
  sqlite: Its dates and times are text.
files:
  snapshots/hist.sql: |
    {% snapshot hist %}
    {{ config(unique_key='day', strategy='check', check_cols=['v']) }}
    select * from raw
    {% endsnapshot %}
steps:
  - sql: create table raw (day date, v int); insert into raw values ('2024-01-01', 1)
  - run:
  - sql: drop table raw; create table raw (day timestamp, v int); insert into raw values ('2024-01-01 00:00:00', 1)
  - run:
  - query: select count(*) from hist where dbt_valid_to is null
    rows: ["1"]
