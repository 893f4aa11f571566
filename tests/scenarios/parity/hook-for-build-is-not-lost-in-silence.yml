about: A hook that asks for flags.WHICH == 'build' gets a warning where --resource-type gives another command.
files:
  models/m.sql: |
    {{ config(materialized='table',
      post_hook="{% if flags.WHICH == 'build' %}insert into runs values (1){% endif %}") }}
    select 1 as id
steps:
  - sql: create table runs (n integer)
  - run: --resource-type model
    says: ["`flags.WHICH` is `run` and not `build`", "models/m.sql:2"]
  - run: --select resource_type:model
    never_says: [WHICH]
  - query: select n from runs
    rows: [1]
  - write:
      models/m.sql: "{{ config(materialized='table') }} select {{ 1 if flags.WHICH in ('run', 'build') else 2 }} as id"
  - run: --resource-type model
    never_says: [WHICH]
