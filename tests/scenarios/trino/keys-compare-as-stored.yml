about: A key compares in the stored type, and a row without a key is replaced only by its own copy.
files:
  models/replaced.sql: "{{ config(materialized='incremental', unique_key='id') }} select id, v from raw"
  models/merged.sql: |
    {{ config(materialized='incremental', unique_key='id', incremental_strategy='merge') }} select id, v from raw
steps:
  - sql: >
      create table raw as select * from (values (7, 2), (null, 1)) as t (id, v);
      create table replaced as select * from (values (7e0, 1), (null, 1)) as t (id, v);
      create table merged as select * from replaced
  - run:
  - query: select v from replaced union all select v from merged
    rows: ["1", "1", "2", "2"]
  - sql: update raw set v = 3
  - run: -s replaced
    fails: [replaced, null_keys]
  - run: -s merged
    fails: [merged, null_keys]
