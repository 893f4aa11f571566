about: Hooks may choose the isolation level, use savepoints, lock, and call a procedure with output arguments.
dbt: Refuses the isolation level on the second run, since the model's run_query has begun the transaction.
files:
  models/parcels.sql: |
    {{ config(materialized='incremental', unique_key='id',
              pre_hook=["set transaction isolation level repeatable read", "lock table log", "call count_up(null)"],
              post_hook=["savepoint trial", "delete from {{ this }}", "rollback to savepoint trial", "release trial",
                         "with kept as (select * from {{ this }}) select * into temp kept from kept",
                         "insert into log select 10 from kept",
                         after_commit("call count_up(null)")]) }}
    select 1 as id, current_setting('transaction_isolation') as level
    {% if is_incremental() %} where {{ run_query('select 1').rows[0][0] }} = 1 {% endif %}
steps:
  - sql: |
      create table log (n int);
      create procedure count_up(inout n int) language plpgsql as $$ begin insert into log values (1); end $$
  - run:
  - run:
  - query: select id, level, (select sum(n) from log) from parcels
    rows: ["1|repeatable read|24"]
