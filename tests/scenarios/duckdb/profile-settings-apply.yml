about: The profile's settings are in force in each script, and its credentials are in none.
files:
  models/a.sql: "{{ config(materialized='table', pre_hook=\"set timezone = 'UTC'\") }} select 1 as id"
  models/b.sql: |
    {{ config(materialized='table') }}
    select timestamptz '2024-01-01 20:00:00+00'::date as day, 7 / 2 as half from {{ ref('a') }}
steps:
  - write:
      profiles.yml: |
        shop:
          target: dev
          outputs:
            dev:
              type: duckdb
              path: db.duckdb
              config_options: {integer_division: true, allow_unsigned_extensions: false}
              settings:
                TimeZone: Asia/Tokyo
                s3_secret_access_key: hunter2
                s3_session_token: "{{ env_var('DBT_ENV_SECRET_TOKEN') }}"
  - run: --plain
    env: {DBT_ENV_SECRET_TOKEN: hunter2}
    never_prints: [hunter2]
  - query: from b
    rows: [2024-01-02|3]
