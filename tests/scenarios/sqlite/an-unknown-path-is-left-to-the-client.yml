about: A schema whose path reads an unset variable does not get a file in the profile's folder instead.
files:
  profiles.yml: |
    shop:
      target: dev
      outputs:
        dev:
          type: sqlite
          schema: main
          schema_directory: .
          schemas_and_paths: {main: db.sqlite, main_marts: "{{ env_var('MARTS_FILE') }}"}
  models/m.sql: "{{ config(materialized='table', schema='marts') }} select 1 as id"
steps:
  - run:
    fails: [main_marts]
    never_prints: [main_marts.db]
  - run:
    env: {MARTS_FILE: marts.db}
    query: attach 'marts.db' as marts; select id from marts.m
    rows: ["1"]
