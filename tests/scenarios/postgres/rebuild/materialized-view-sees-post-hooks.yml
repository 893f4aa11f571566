about: A materialized view on a rebuilt table holds what the post-hooks left.
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook="update {{ this }} set email = 'masked'") }}
    select 'a@b'::text as email
steps:
  - run:
  - sql: create materialized view mine as select * from t
  - run:
  - query: select * from mine
    rows: [masked]
