about: A pre-hook may set temp_buffers on every run, even after an earlier node has used a temporary table.
files:
  models/earlier.sql: "{{ config(materialized='incremental', unique_key='id') }} select 1 as id"
  models/totals.sql: |
    {{ config(materialized='incremental', unique_key='id', pre_hook="set temp_buffers = '" ~ var('size', '64MB') ~ "'") }}
    select id, current_setting('temp_buffers') as size from {{ ref('earlier') }}
  models/later.sql: |
    {{ config(materialized='table') }} select current_setting('temp_buffers') as size from {{ ref('totals') }}
steps:
  - run:
  - run: -s totals later
  - query: select totals.size, later.size from totals, later
    rows: ["64MB|8MB"]
  - run:
  - run: '--vars "size: plenty"'
    fails: [plenty]
