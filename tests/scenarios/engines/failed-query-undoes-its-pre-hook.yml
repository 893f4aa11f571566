about: Rows that a pre-hook deleted come back when the query then fails on a value.
files:
  models/m.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id',
              pre_hook="{% if is_incremental() %}delete from {{ this }} where id = 1{% endif %}") }}
    select id, b::int as a from raw
steps:
  - sql: create table raw (id int, b varchar(5)); insert into raw values (1, '10')
  - run:
  - sql: update raw set b = 'oops'
  - run:
    except: [mysql]
    fails: [oops]
  # MySQL's message does not have the value.
  - run:
    only: [mysql]
    fails: [incorrect decimal value]
  - query: select * from m
    rows: ["1|10"]
