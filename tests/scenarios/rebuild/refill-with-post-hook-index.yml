about: A table that a function pins is rebuilt although its post-hook makes a primary key.
files:
  models/t.sql: |
    {{ config(materialized='table', post_hook='alter table {{ this }} add primary key (id)') }}
    select 1 as id
steps:
- &id001
  run:
- sql: create function n() returns bigint language sql begin atomic select count(*) from t; end
- *id001
