about: A rebuild fails rather than break an outside view or swap its columns. The project's own views are no obstacle.
files:
  models/accounts.sql: "{{ config(materialized='table') }} select 100 as debit, 7 as credit, 0 as spare"
  models/staged.sql: select spare as extra, debit from {{ ref('accounts') }}
steps:
  - run:
  - sql: |
      create view by_name as select "debit" from accounts;
      create view by_place (owed, paid, spare) as select * from accounts;
      create view further as select extra from staged
  - run:
  - write: {models/accounts.sql: "{{ config(materialized='table') }} select 7 as credit, 100 as debit, 0 as spare"}
  - {run: "", fails: [accounts, by_place]}
  - query: select owed from by_place
    rows: ["100"]
  - sql: drop view by_place
  - run:
  - write: {models/accounts.sql: "{{ config(materialized='table') }} select 7 as credit, 0 as spare"}
  - {run: --select accounts, fails: [accounts, by_name]}
  - write:
      models/accounts.sql: "{{ config(materialized='table') }} select 100 as debit, 1 as renamed"
      models/staged.sql: select renamed as extra, debit from {{ ref('accounts') }}
  - run: --select accounts
  - run: --select staged
  - write: {models/staged.sql: "select debit from {{ ref('accounts') }}"}
  - {run: "", fails: [extra]}
  - query: select * from by_name, further
    rows: ["100|1"]
