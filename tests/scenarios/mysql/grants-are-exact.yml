about: The grants config takes back column grants and grant options too, and its own grants go when it does.
files:
  models/m.sql: |
    {{ config(materialized='table', grants={'select': ['listed', 'listed_role']}, persist_docs={'relation': true, 'columns': true}) }}
    select 1 as id
  models/m.yml: "models: [{name: m, description: Ours, columns: [{name: id, description: Key}]}]"
steps:
  - sql: create user if not exists listed, unlisted; create role if not exists listed_role
  - run:
  - sql: grant select (id) on m to unlisted; grant select on m to listed with grant option
  - run:
  - query: |
      select substring_index(grantee, '@', 1), is_grantable from information_schema.table_privileges where table_schema = database()
      union all select grantee, privilege_type from information_schema.column_privileges where table_schema = database()
    rows: ["'listed'|NO", "'listed_role'|NO"]
  - query: |
      select table_comment from information_schema.tables where table_schema = database()
      union all select column_comment from information_schema.columns where table_schema = database()
    rows: [Ours, Key]
  - write:
      models/m.sql: "{{ config(materialized='table') }} select 1 as id"
  - run:
  - query: select count(*) from information_schema.table_privileges where table_schema = database()
    rows: ["0"]
