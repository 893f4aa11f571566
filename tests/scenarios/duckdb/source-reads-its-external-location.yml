about: On DuckDB a source with `external_location` reads that file, and never a table that happens to have the source's name.
files:
  files/scans.csv: "id\n1\n"
  files/bays.txt: "id;opened\n2;2024-01-01\n"
  models/schema.yml: |
    sources:
      - name: main
        meta: {external_location: "files/{name}.csv"}
        tables:
          - name: scans
          - name: bays
            meta:
              external_location: "read_csv('files/bays.txt', delim=';', types={'opened': 'DATE'})"
              formatter: oldstyle
  models/seen.sql: |
    {{ config(materialized='table') }}
    select id from {{ source('main', 'scans') }} union all select id from {{ source('main', 'bays') }}
steps:
  - sql: create table scans as select 98 as id; create table bays as select 99 as id
  - run:
  - query: select id from seen
    rows: [1, 2]
