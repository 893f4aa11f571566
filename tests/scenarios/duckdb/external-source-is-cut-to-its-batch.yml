about: A source's file is named by its own config, and a microbatch reads its window from that file.
files:
  files/scans_eu.csv: "id,seen_at\n1,2024-01-01 05:00:00\n2,2024-01-02 05:00:00\n3,2024-01-09 05:00:00\n"
  models/schema.yml: |
    sources:
      - name: raw
        config: {meta: {region: eu}}
        tables:
          - name: scans
            config: {external_location: "files/${name}_$region.csv", formatter: template, event_time: seen_at}
            columns: [{name: id, data_tests: [unique]}]
          - name: odd
            config: {external_location: "files/{nmae}.csv"}
  models/daily.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at',
              batch_size='day', begin='2024-01-01') }}
    select * from {{ source('raw', 'scans') }}
  models/broken.sql: select * from {{ source('raw', 'odd') }}
steps:
  - run: --exclude broken --event-time-start 2024-01-01 --event-time-end 2024-01-04
  - query: select id from daily
    rows: [1, 2]
  - run: -s broken
    fails: [external_location, nmae]
