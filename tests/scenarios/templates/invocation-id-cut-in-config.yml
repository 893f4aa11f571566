about: A slice of invocation_id is refused in config(), and right inside a hook's own text.
dbt: Cuts it in both places.
files:
  models/m.sql: |
    {{ config(materialized='table', post_hook="update {{ this }} set id = '" ~ invocation_id[:8] ~ "'") }}
    select 'not yet set' as id
steps:
  - run:
    fails: [invocation_id, models/m.sql]
  - write:
      models/m.sql: |
        {{ config(materialized='table', post_hook="update {{ this }} set id = '{{ invocation_id[:8] }}'") }}
        select 'not yet set' as id
  - run:
  - query: select length(id) from m
    rows: ["8"]
