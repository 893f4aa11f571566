about: A seed, a snapshot, tables and views with common hooks and grants run again and again, also as a full refresh.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-start: create table if not exists audit (model text, n int)
    models: {+grants: {select: [analyst]}, +post-hook: "insert into audit select '{{ this.name }}', count(*) from {{ this }}"}
    seeds: {+post-hook: "grant select on {{ this }} to analyst"}
    snapshots: {+post-hook: "analyze table {{ this }}"}
  seeds/people.csv: "id,name\n1,Ann\n2,Bob\n"
  snapshots/history.sql: |
    {% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
    select * from {{ ref('people') }}{% endsnapshot %}
  models/staged.sql: select * from {{ ref('people') }}
  models/built.sql: |
    {{ config(materialized='table', post_hook=["alter table {{ this }} add primary key (id)",
      "create index by_name on {{ this }} (name(9))", "optimize table {{ this }}"]) }}
    select * from {{ ref('staged') }}
  models/loaded.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select * from {{ ref('built') }}
  models/report.sql: select * from {{ ref('loaded') }} order by id desc
steps:
  - sql: create user if not exists analyst
  - run:
  - run:
  - run: --full-refresh
  - write: {seeds/people.csv: "id,name\n1,Anne\n2,Bob\n"}
  - run:
  - query: select name from report
    rows: [Anne, Bob]
  - query: select count(*), sum(n) from audit
    rows: ["16|32"]
  - query: select count(*) from history
    rows: ["3"]
