about: Each variable that a hook sets goes back to its default, and autocommit in a hook splits no load.
files:
  models/a.sql: |
    {{ config(materialized='table', pre_hook="set @@div_precision_increment = 9, lc_time_names = 'de_DE'") }}
    select @@div_precision_increment as digits, dayname('2024-01-01') as day
  models/b.sql: |
    {{ config(materialized='table') }}
    select @@div_precision_increment as digits, dayname('2024-01-01') as day from {{ ref('a') }}
  models/loaded.sql: |
    {{ config(materialized='incremental', unique_key='id', pre_hook='set autocommit = 1') }}
    select 1 as id, {{ var('amount', 1) }} as amount
steps:
  - sql: create table loaded (id int, amount int check (amount > 0))
  - run:
    query: select * from a union all select * from b
    rows: ["9|Montag", "4|Monday"]
  - run: "--select loaded --vars 'amount: -1'"
    fails: [constraint]
    query: select * from loaded
    rows: ["1|1"]
