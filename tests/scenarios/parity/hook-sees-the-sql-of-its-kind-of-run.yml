about: A hook of an incremental model sees the query that this run used, and the model's hooks.
files:
  macros/note.sql: |
    {% macro note() %}
      insert into log values ('{{ " ".join(compiled_code.split()) }}', {{ pre_hooks | length }}, {{ post_hooks | length }})
    {% endmacro %}
  models/parcels.sql: |
    {{ config(materialized='incremental', post_hook="{{ note() }}") }}
    select {{ 2 if is_incremental() else 1 }} as id
steps:
  - sql: create table log (body text, pre int, post int)
  - run:
  - run:
  - query: select * from log
    rows: [select 1 as id|0|1, select 2 as id|0|1]
  - write:
      models/parcels.sql: |
        {{ config(materialized='table', post_hook="{{ note() }}") }}
        select '{{ invocation_id }}' as id
    only: [postgres]
  - run:
    fails: [compiled_code, only the run knows]
    only: [postgres]
