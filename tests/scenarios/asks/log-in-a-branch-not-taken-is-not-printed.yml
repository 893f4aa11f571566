about: >
  A macro logs that it falls back to a default only if its query has no rows. The query has a row, so the user must not be
  told that it had none.
not_on:
  duckdb: Its messages are rows, which a check covers.
  sqlite: So are its messages.
  mysql: So are its messages.
files:
  models/latest.sql: |
    {{ config(materialized='table') }}
    {% set found = run_query('select id from raw_crates') if execute else [] %}
    {% if execute and found.columns[0].values() | length == 0 %}
      {% do print('no rows, ' ~ 'falling back to zero') %}
      select 0 as id
    {% else %}
      select {{ found.columns[0].values()[0] if execute else 0 }} as id
    {% endif %}
steps:
  - sql: create table raw_crates as select 5 as id
  - run:
    never_says: ["no rows, falling back to zero"]
  - query: select id from latest
    rows: ["5"]
  - sql: delete from raw_crates
  - run:
    says: ["no rows, falling back to zero"]
