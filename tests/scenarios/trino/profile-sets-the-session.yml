about: The profile's time zone and session properties are in force while a model runs.
files:
  models/zone.sql: "{{ config(materialized='table') }} select current_timezone() as name"
steps:
  - write:
      profiles.yml: |
        shop:
          target: dev
          outputs:
            dev:
              type: trino
              database: lake
              schema: zoned
              timezone: Asia/Tokyo
              session_properties: {query_max_run_time: 1h, redistribute_writes: false, lake.statistics_enabled: true}
  - run: --plain
  - query: select name from zoned.zone
    rows: [Asia/Tokyo]
