about: A hook's transaction_timeout does not reach the next node, though its name is like those of a transaction's modes.
dbt: Each node has a connection of its own.
needs_postgres: {version: 17}
files:
  models/first.sql: |
    {{ config(materialized='table', pre_hook="set transaction_timeout = '1h'") }}
    select current_setting('transaction_timeout') as timeout
  models/second.sql: |
    {{ config(materialized='table') }}
    select timeout as earlier, current_setting('transaction_timeout') as timeout from {{ ref('first') }}
steps:
  - run:
  - query: select * from second
    rows: ["1h|0"]
