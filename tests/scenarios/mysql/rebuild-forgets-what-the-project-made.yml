about: >-
  An index, check, NOT NULL or grant that the project no longer makes is gone after a rebuild. Those of others stay.
files:
  models/m.sql: |
    {{ config(materialized='table', post_hook=[
      "create unique index mine on {{ this }} (id)",
      "alter table {{ this }} add check (id < 5), modify v int not null",
      "grant select (v) on {{ this }} to forgotten, partly",
      "grant insert on {{ this }} to forgotten"]) }}
    select 1 as id, 1 as v
steps:
  - sql: create user if not exists forgotten, partly
  - run:
  - sql: create index theirs on m (v); grant delete on m to partly
  - run:
  - write:
      models/m.sql: "{{ config(materialized='table') }} select 7 as id, 1 as v union all select 7, null"
  - run:
  - query: select index_name from information_schema.statistics where table_schema = database()
    rows: [theirs]
  - query: |
      select grantee, privilege_type from information_schema.table_privileges where table_schema = database()
      union all select grantee, privilege_type from information_schema.column_privileges where table_schema = database()
    rows: ["'partly'@'%'|DELETE"]
