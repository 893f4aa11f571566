about: x
files:
  models/t.sql: |
    {{ config(materialized='table') }}
    select 1 as id
steps:
- &id001
  run:
- sql: create function n() returns bigint language sql begin atomic select count(*) from t; end
- sql: create rule keep as on delete to t do instead nothing
- *id001
- query: select count(*) from t
  rows:
  - '1'
