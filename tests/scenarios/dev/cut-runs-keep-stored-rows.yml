about: A run with --empty or --sample takes no stored row of a snapshot or an incremental model for deleted.
dbt: It closes every version that the run does not see.
files:
  models/events.sql: "{{ config(materialized='table', event_time='day') }} select * from raw"
  models/totals.sql: |
    {{ config(materialized='incremental', unique_key='id') }}
    select 1 as id, count(*) as n from {{ ref('events') }}
  models/purged.sql: |
    {{ config(materialized='incremental', pre_hook="{% if is_incremental() %}delete from {{ this }}{% endif %}") }}
    select id from {{ ref('events') }}
  snapshots/all.sql: |
    {% snapshot closing %}
    {{ config(unique_key='id', strategy='check', check_cols=['n'], hard_deletes='invalidate') }}
    select * from {{ ref('events') }}
    {% endsnapshot %}
    {% snapshot marking %}
    {{ config(unique_key='id', strategy='check', check_cols=['n'], hard_deletes='new_record') }}
    select * from {{ ref('events') }}
    {% endsnapshot %}
steps:
  - sql: create table raw (id int, day date, n int); insert into raw values (1, '2024-01-01', 1), (2, '2024-01-02', 1)
  - run: --empty
  - run:
  - run: --empty --exclude purged
  - query: select n from totals
    rows: ["2"]
  - run: --empty -s purged
    fails: ["--empty would lose stored rows"]
  - query: select id from purged
    rows: ["1", "2"]
  - sql: update raw set n = 2
  - run: -s events closing marking
    env: {DBT_SAMPLE: "{start: 2024-01-02, end: 2024-01-03}"}
  - query: select id, n from closing where dbt_valid_to is null
    rows: ["1|1", "2|2"]
  - query: select id, n, dbt_is_deleted from marking where dbt_valid_to is null
    rows: ["1|1|False", "2|2|False"]
