about: >-
  The profile's collation decides how a model's literals compare, and a charset that scripts cannot run in is refused.
files:
  models/m.sql: "{{ config(materialized='table') }} select 'a' = 'A' as alike"
  other/profiles.yml: |
    shop:
      target: exact
      outputs:
        exact: {type: mysql, schema: collated, collation: utf8mb4_bin}
        latin: {type: mysql, schema: collated, charset: latin1}
steps:
  - run: --profiles-dir other
  - query: select * from collated.m
    rows: ["0"]
  - run: --profiles-dir other --target latin --dialect mysql
    fails: [charset]
