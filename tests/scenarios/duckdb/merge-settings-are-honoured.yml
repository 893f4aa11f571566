about: On DuckDB, the merge settings of dbt-duckdb decide which rows change, and how. Honour them or refuse them.
files:
  models/summed.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id',
              merge_update_set_expressions={'n': 'DBT_INTERNAL_DEST.n + DBT_INTERNAL_SOURCE.n'}) }}
    select * from inbox
  models/screened.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id',
              merge_insert_condition='DBT_INTERNAL_SOURCE.n > 0') }}
    select * from inbox
  models/frozen.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='id',
              merge_clauses={'when_matched': [{'action': 'do_nothing'}]}) }}
    select * from inbox
  models/joined.sql: |
    {{ config(materialized='incremental', incremental_strategy='merge', merge_on_using_columns=['id']) }}
    select * from inbox
steps:
  - sql: |
      create table inbox as select * from (values (1, 3), (2, 0)) as t (id, n);
      create table summed as select 1 as id, 5 as n;
      create table screened as from summed; create table frozen as from summed; create table joined as from summed
  - run:
  - query: |
      select 'summed', * from summed union all select 'screened', * from screened
      union all select 'frozen', * from frozen union all select 'joined', * from joined
    rows: ["summed|1|8", "summed|2|0", "screened|1|3", "frozen|1|5", "frozen|2|0", "joined|1|3", "joined|2|0"]
