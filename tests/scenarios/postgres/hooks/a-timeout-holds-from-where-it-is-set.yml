about: Each form of statement_timeout holds for what follows it in its own node, and for no other node.
files:
  models/slow.sql: |
    {{ config(materialized='incremental', unique_key='id',
              pre_hook=var('pre', []), post_hook=var('post', []), sql_header=var('header', none)) }}
    select 1 as id from pg_sleep({{ var('seconds', 20) }})
  models/branching.sql: |
    {{ config(materialized='incremental', unique_key='id',
              pre_hook="{% if is_incremental() %} set statement_timeout = 1500 {% endif %}") }}
    select 1 as id from pg_sleep({{ 20 if is_incremental() else 2 }})
  models/next.sql: |
    {{ config(materialized='table') }} select current_setting('statement_timeout') as wait from {{ ref('slow') }}
steps:
  - run: >-
      -s slow --vars "pre: select set_config('statement_timeout', '1500', true)"
    fails: [statement timeout]
  - run: '-s slow --vars "header: set statement_timeout to 1500;"'
    fails: [statement timeout]
  - run: '-s slow --vars "pre: {sql: set statement_timeout to 1500, transaction: false}"'
    fails: [statement timeout]
  - run: '-s slow --vars "{seconds: 2, post: [set statement_timeout to 1500, select pg_sleep(20)]}"'
    fails: [statement timeout]
  - query: select count(*) from pg_tables where tablename = 'slow'
    rows: ["0"]
  - run: '-s slow --vars "{seconds: 0, pre: set statement_timeout to 1500, post: [reset statement_timeout, select pg_sleep(2)]}"'
  - run: '-s slow next --vars "{seconds: 0, pre: set statement_timeout to 60000}"'
  - query: select wait from next
    rows: ["0"]
  - run: '-s slow --vars "{seconds: 0, pre: set statement_timeout to 1500, post: {sql: select pg_sleep(20), transaction: false}}"'
    fails: [statement timeout]
  - run: -s branching
  - run: -s branching
    fails: [statement timeout]
