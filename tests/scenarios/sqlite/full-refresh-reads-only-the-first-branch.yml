about: >-
  A first build fails by name, and makes nothing, if a table that only the incremental branch reads is absent.
  A full refresh holds no such branch, and so can do that build.
files:
  models/readings.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    select id from {% if is_incremental() %} fresh_rows {% else %} old_archive {% endif %}
steps:
  - sql: create table old_archive as select 1 as id
  - run:
    fails: [fresh_rows]
  - query: select count(*) from sqlite_master where name = 'readings'
    rows: ["0"]
  - run: --full-refresh
  - sql: create table fresh_rows as select 2 as id
  - run:
  - query: select id from readings
    rows: ["1", "2"]
