about: The file is written only once the query has given all its rows. A later run can make the view on it again.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-start: ["{{ register_upstream_external_models() }}"]
  models/sales.sql: "{{ config(materialized='external', format='json') }} select n::int as n from inbox"
  models/copied.sql: "{{ config(materialized='table') }} select n from {{ ref('sales') }}"
steps:
  - sql: create table inbox as select '1' as n
  - run: -s sales
  - sql: insert into inbox values ('2'), ('x')
  - run: -s sales
    fails: [convert]
  - run: -s sales
    client: careless
  - sql: drop view sales
  - run: -s copied
  - query: from copied
    rows: [1]
