about: Views and a hook's column that bear no mark yet do not stop a run that makes them again.
files:
  models/parts.sql: |
    {{ config(materialized='table', post_hook='alter table {{ this }} add column k int not null default 3') }}
    select 1 as id, 2 as price
  models/totals.sql: with p as (select * from {{ ref('parts') }}) select id, sum(price) as total from p group by 1
steps:
  - sql: |
      create table parts (id, cost, k int not null default 3);
      create view totals as with p as (select * from parts) select id, sum(cost) as total from p group by 1;
      create view theirs as with p as (select * from parts) select count(*) as sold from p
  - run:
  - run:
  - query: select total, sold from totals, theirs
    rows: [2|1]
