about: New columns fail the run where they would break an outside view or change what it means, and only there.
files:
  models/ledger.sql: "{{ config(materialized='table') }} select 1 as debit, 2 as credit"
steps:
  - run:
  - sql: |
      create view by_place (d, c) as select * from ledger;
      create view stacked as select * from main.ledger union all select 3, 4;
      create view by_name as select sum(debit) as total from db.main.ledger;
      create view whole as select * from ledger;
      create schema raw; create table raw.ledger as select 1 as debit;
      create view of_another (d) as select *, debit from raw.ledger;
      create view of_a_cte as with ledger as (select 1 as debit) select debit from ledger
  - run:
  - write: {models/ledger.sql: "{{ config(materialized='table') }} select 2 as credit, 1 as debit"}
  - run:
    fails: [ledger, by_place, stacked]
    never_prints: [by_name, whole, of_another, of_a_cte]
  - query: from by_place
    rows: [1|2]
  - sql: drop view by_place; drop view stacked
  - run:
  - write: {models/ledger.sql: "{{ config(materialized='table') }} select 2 as credit, 'one' as debit"}
  - run:
    fails: [sum]
  - write: {models/ledger.sql: "{{ config(materialized='table') }} select 2 as credit"}
  - run:
    fails: [by_name]
  - sql: drop view by_name
  - run:
  - query: from whole
    rows: ["2"]
