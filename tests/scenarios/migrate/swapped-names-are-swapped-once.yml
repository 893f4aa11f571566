about: Swaps and chains of names are applied once, however often the script runs.
files:
  models/x.sql: "{{ config(materialized='incremental', unique_key='id', alias='one', indexes=[{'columns': ['a']}]) }} select id, a from raw"
  models/y.sql: "{{ config(materialized='incremental', unique_key='id', alias='two', indexes=[{'columns': ['a']}]) }} select id, b as a from raw"
  models/swap.sql: "{{ config(materialized='incremental', unique_key='id', indexes=[{'columns': ['p']}]) }} select id, a as p, b as q from raw"
  models/chain.sql: "{{ config(materialized='incremental', unique_key='id') }} select id, a as p, b as q from raw"
steps:
  - sql: create table raw as select 1 as id, 10 as a, 20 as b
  - run:
  - sql: update raw set id = 2
    snapshot: true
    write:
      models/x.sql: "{{ config(materialized='incremental', unique_key='id', alias='two', indexes=[{'columns': ['a']}]) }} select id, a from raw"
      models/y.sql: "{{ config(materialized='incremental', unique_key='id', alias='one', indexes=[{'columns': ['a']}]) }} select id, b as a from raw"
      models/swap.sql: "{{ config(materialized='incremental', unique_key='id', indexes=[{'columns': ['p']}]) }} select id, a as q, b as p from raw"
      models/chain.sql: "{{ config(materialized='incremental', unique_key='id') }} select id, a as q, b as r from raw"
  - migrate:
  - migrate:
  - run:
  - migrate:
  - query: select one.id, one.a, two.a from one join two on one.id = two.id
    rows: ["1|20|10", "2|20|10"]
  - query: select id, q, p from swap
    rows: ["1|10|20", "2|10|20"]
  - query: select id, q, r from chain
    rows: ["1|10|20", "2|10|20"]
  # Swapping back after a full refresh would swap twice.
  - snapshot: true
    write:
      models/swap.sql: "{{ config(materialized='incremental', unique_key='id') }} select id, a as p, b as q from raw"
    run: --full-refresh -s swap
  - migrate:
    fails: [may have the new names already]
  - query: select id, p, q from swap
    rows: ["2|10|20"]
