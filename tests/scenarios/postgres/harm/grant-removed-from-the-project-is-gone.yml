about: >-
  A grant that the project made, in a hook or in `grants`, ends at the next rebuild once the project no longer makes it.
files:
  models/by_hook.sql: "{{ config(materialized='table', post_hook='grant select on {{ this }} to former_reader') }} select 1 as id"
  models/by_config.sql: "{{ config(materialized='table', grants={'select': ['former_reader']}) }} select 1 as id"
steps:
  - sql: create role former_reader
  - run:
  - write:
      models/by_hook.sql: "{{ config(materialized='table') }} select 1 as id, 900 as wage"
      models/by_config.sql: "{{ config(materialized='table') }} select 1 as id, 900 as wage"
  - run:
  - query: select has_table_privilege('former_reader', 'by_hook', 'select'), has_table_privilege('former_reader', 'by_config', 'select')
    rows: ["f|f"]
