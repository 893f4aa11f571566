about: A hook that gives rows, or drops a schema, is not taken for one that failed. One that does fail stops the build.
files:
  models/m.sql: |
    {{ config(materialized='table', pre_hook=[
      'drop schema if exists never_made',
      'checksum table raw',
      '(select 1) union (select 2)',
      'describe ' ~ var('described', 'raw'),
    ]) }}
    select id from raw
steps:
  - sql: create table raw as select 1 as id
  - run:
  - sql: update raw set id = 2
    run: "--vars 'described: missing'"
    client: careless
    says: [missing]
    query: select id from m
    rows: ["1"]
