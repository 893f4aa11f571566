about: A change of columns is followed through every star, and a CTE that only imports a table is no reason to stop.
files:
  models/ledger.sql: "{{ config(materialized='table') }} select 1 as debit, 2 as credit, 3 as fee"
  models/whole.sql: select * from {{ ref('ledger') }}
  models/totals.sql: |
    with l as (select * from {{ ref('ledger') }}),
    final as (select debit, sum(credit)::decimal(10, 2) as credit from l group by 1 union all select 0, 0)
    select * from final
steps:
  - run:
  - sql: |
      create view far as select * from whole;
      create view by_place (d, c) as select * from far;
      create view by_cte as with a as (select 1), b (d) as (select * from ledger) select d from b;
      create view stacked as with l as (select * from ledger) select 0, 0, 0 union all select * from l;
      create view fees as select fee from far
  - write: {models/ledger.sql: "{{ config(materialized='table') }} select 2 as credit, 1 as debit, 3 as fee"}
  - run:
    fails: [by_place, by_cte, stacked]
  - query: select d, c from by_place
    rows: [1|2]
  - sql: drop view by_place; drop view by_cte; drop view stacked
  - run: --select ledger
  - query: select credit::int from totals where debit = 1
    rows: ["2"]
  - write: {models/ledger.sql: "{{ config(materialized='table') }} select 2 as credit, 1 as debit"}
  - run:
    fails: [fees]
  - sql: drop view fees
  - run:
