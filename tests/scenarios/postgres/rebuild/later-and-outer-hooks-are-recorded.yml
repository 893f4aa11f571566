about: What a hook made after the commit, or on a later incremental run, is the project's too.
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook=[after_commit('create policy open on {{ this }} using (true)'),
       after_commit('grant select on {{ this }} to outer_reader'),
       after_commit('alter table {{ this }} enable row level security'),
       after_commit('create index concurrently t_id on {{ this }} (id)')]) }}
    select 1 as id
  models/i.sql: |
    {{ config(materialized='incremental',
              post_hook='{% if is_incremental() %} grant select on {{ this }} to outer_reader {% endif %}') }}
    select 1 as id
steps:
  - sql: |
      create role outer_reader;
      create table t (id int); create policy open on t using (true); grant select on t to outer_reader
  - run:
  - run:
  - write:
      models/t.sql: "{{ config(materialized='table') }} select 1 as id"
      models/i.sql: "{{ config(materialized='incremental') }} select 1 as id"
  - run: --full-refresh
  - query: |
      select has_table_privilege('outer_reader', oid, 'select'), relrowsecurity, relhasindex,
             (select count(*) from pg_policy) from pg_class where relname in ('t', 'i')
    rows: ["f|f|f|0", "f|f|f|0"]
