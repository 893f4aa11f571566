command: compile --dialect duckdb --schema main
files:
  models/a.sql: "{{ config(database='one', alias='orders') }} select 1 as id"
  models/b.sql: "{{ config(database='two', alias='orders') }} select 2 as id"
  models/c.sql: "{{ config(database='two', alias='orders') }} select 3 as id"
