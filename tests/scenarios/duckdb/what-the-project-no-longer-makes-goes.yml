about: What a contract, persist_docs, a hook or the query gave a table goes once the project stops making it.
files:
  models/hooked.sql: |
    {{ config(materialized='table', post_hook=[
         "alter table {{ this }} alter id set not null", "create index by_id on {{ this }} (id)",
         after_commit("comment on table {{ this }} is 'Ours'")]) }}
    select 1 as id
  models/collated.sql: "{{ config(materialized='table') }} select 'a' collate nocase as code"
  models/promised.sql: "{{ config(materialized='incremental') }} select 1 as id"
  models/schema.yml: |
    models:
      - name: promised
        description: Ours
        config: {contract: {enforced: true}, on_schema_change: fail, persist_docs: {relation: true, columns: true}}
        columns: [{name: id, data_type: int, description: Ours, constraints: [{type: not_null}]}]
steps:
  - run:
  - run:
  - write:
      models/hooked.sql: "{{ config(materialized='table') }} select 1 as id"
      models/collated.sql: "{{ config(materialized='table') }} select 'a' as code"
      models/schema.yml: null
  - run: --full-refresh
  - query: |
      select sql from duckdb_tables() where comment is null and index_count = 0
      union all select type_name from duckdb_types() where not internal
    rows: ["CREATE TABLE hooked(id INTEGER);", "CREATE TABLE collated(code VARCHAR);", "CREATE TABLE promised(id INTEGER);"]
