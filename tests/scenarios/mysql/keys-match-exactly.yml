about: A text key matches only itself in a merge, an expression and a snapshot, whatever the two collations are.
files:
  models/merged.sql: "{{ config(materialized='incremental', unique_key='tag', incremental_strategy='merge') }} select * from raw"
  models/joined.sql: "{{ config(materialized='incremental', unique_key=\"concat(tag, '-')\") }} select * from raw"
  snapshots/history.sql: |
    {% snapshot history %}{{ config(unique_key='tag', strategy='check', check_cols='all') }} select * from raw {% endsnapshot %}
steps:
  - sql: |
      create table raw (tag varchar(9) collate utf8mb4_general_ci, n int);
      insert into raw values ('🍎', 1), ('a', 2), ('A', 3), ('q', 4)
  - run:
  - sql: |
      drop table raw; create table raw (tag varchar(9) collate utf8mb4_unicode_ci, n int);
      insert into raw values ('🍌', 5), ('a', 6), ('A', 7), ('q ', 8), ('á', 9)
  - run:
  - query: select n from merged
    rows: ["1", "4", "5", "6", "7", "8", "9"]
  - query: select n from joined
    rows: ["1", "4", "5", "6", "7", "8", "9"]
  - query: select n from history where dbt_valid_to is null
    rows: ["1", "4", "5", "6", "7", "8", "9"]
