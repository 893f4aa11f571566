about: >-
  What a contract or a hook made, and no longer makes, goes with the next rebuild. What others added to it does not.
files:
  models/parts.sql: |
    {{ config(materialized='table', contract={'enforced': true}, post_hook=[
         'create unique index by_id on parts (id)',
         'create trigger guard before delete on parts begin select raise(abort, "no"); end']) }}
    select 1 as id
  models/plain.sql: |
    {{ config(materialized='table', post_hook="alter table {{ this }} add column note text not null default 'x'") }}
    select 1 as id
  models/shown.sql: |
    {{ config(post_hook='create trigger writes instead of insert on shown begin select 1; end') }} select 1 as id
  models/parts.yml: |
    models:
      - name: parts
        columns:
          - {name: id, data_type: int, constraints: [{type: not_null}, {type: check, expression: "id < 5"}]}
steps:
  - run:
  - run:
  - sql: alter table parts add theirs int default 7
  - {run: --select parts, fails: [default 7]}
  - sql: alter table parts drop theirs
  - run:
  - write:
      models/parts.sql: "{{ config(materialized='table') }} select 9 as id"
      models/plain.sql: "{{ config(materialized='table') }} select 9 as id"
      models/shown.sql: select 9 as id
  - run:
  - query: select name from sqlite_master
    rows: [parts, plain, shown]
  - sql: create trigger theirs instead of delete on shown begin select 1; end
  - {run: "", fails: [shown, theirs]}
