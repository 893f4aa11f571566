about: Several users may hold a hook's privilege beside others. Only the hook's goes with the hook.
files:
  models/m.sql: |
    {{ config(materialized='table', post_hook="grant select on {{ this }} to ann, bob") }} select 1 as id
steps:
  - sql: create user if not exists ann, bob
  - run:
  - sql: grant insert on m to ann, bob
  - run:
  - write: {models/m.sql: "{{ config(materialized='table') }} select 1 as id"}
  - run:
  - query: select grantee, privilege_type from information_schema.table_privileges where table_schema = database()
    rows: ["'ann'@'%'|INSERT", "'bob'@'%'|INSERT"]
