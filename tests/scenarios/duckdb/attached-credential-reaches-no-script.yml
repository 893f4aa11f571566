about: A model can be built in an attached database. An entry of `attach` with a credential is left to the client.
files:
  profiles.yml: |
    shop:
      target: dev
      outputs:
        dev:
          type: duckdb
          path: ../db.duckdb
          extensions: [json]
          secrets: [{type: s3, key_id: hunter0, secret: hunter1}]
          attach:
            - {path: "it's.duckdb", alias: archive, type: duckdb, read_only: false, options: {block_size: 16384}}
            - {path: "a.duckdb?password=hunter2", alias: a}
            - {path: b.duckdb, options: {encryption_key: hunter3}}
            - {path: "{{ env_var('DBT_ENV_SECRET_PATH') }}"}
  models/kept.sql: "{{ config(materialized='table', database='archive') }} select 1 as id"
  models/seen.sql: |
    {{ config(materialized='table') }}
    select id, (select count(*) from duckdb_databases() where not internal) as attached from {{ ref('kept') }}
steps:
  - run:
    env: {DBT_ENV_SECRET_PATH: hunter4.duckdb}
    never_prints: [hunter]
  - query: from seen
    rows: ["1|2"]
