about: A foreign key that a model's hook made does not stop its parent from changing rows.
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook='alter table {{ this }} add primary key (id)') }}
    select {{ var('id') }} as id
  models/c.sql: |
    {{ config(materialized='table',
              post_hook="alter table {{ this }} add foreign key (id) references {{ ref('t') }} (id)") }}
    select * from {{ ref('t') }}
steps:
  - run: '--vars "{id: 1}"'
  - run: '--vars "{id: 2}"'
  - query: select id, convalidated from c, pg_constraint where conrelid = 'c'::regclass
    rows: ["2|t"]
