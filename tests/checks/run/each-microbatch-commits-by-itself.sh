# In a run, each batch of a stored table commits by itself, as in dbt. Elsewhere the window is one transaction.
# needs_postgres: {version: 15}
sql "create table log (note text);
  create table raw (id int, at timestamp, divisor int);
  insert into raw select day, timestamp '2023-12-31' + day * interval '1 day', 1 from generate_series(1, 4) as day"
model staged "{{ config(event_time='at') }} select * from raw"
model readings "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at',
  batch_size='day', begin='2024-01-01', unique_key='id',
  pre_hook=[\"set local work_mem = '5MB'\", \"insert into log values ('before')\"],
  post_hook=\"insert into log values ('after')\") }}
  select id, at, 10 / divisor as share, current_setting('work_mem') as memory, '{{ invocation_id }}' as run,
    txid_current() as transaction from {{ ref('staged') }}"
model below "select id from {{ ref('readings') }}"
days='--event-time-start 2024-01-01 --event-time-end 2024-01-05'
transactions() { expect 'select count(distinct transaction) from readings' "$1"; }
shares() { expect 'select share from readings order by id' "$1"; }
recorded() {
  expect "select status, inserted from public_delsert.runs where name = 'readings'
    order by finished_at desc limit 1" "$1"
}

build $days; transactions 1
says 'readings: batch 2024-01-01' 'readings: batch 2024-01-04' 'readings \.\.\. 4 rows'
sql 'delete from log'

build $days; transactions 4
says 'readings: batch 2024-01-01' 'readings: batch 2024-01-04' 'readings \.\.\. 4 rows'
expect 'select note from log' 'before after'
expect 'select count(distinct run), min(memory), max(memory) from readings' '1|5MB|5MB'
recorded 'success|4'

build $days --standalone; transactions 4
build $days --full-refresh; transactions 1
build $days --test-before-commit; transactions 1
delsert compile $days || exit 1
make -s -C target/postgres || fail 'make failed'; transactions 4; recorded 'success|4'
psql -X -f target/postgres/run.sql || fail 'run.sql failed'; transactions 4
psql -X1 -f target/postgres/run.sql || fail 'psql -1 failed'; transactions 1; recorded 'success|4'
psql -X -v ON_ERROR_STOP=1 -f target/postgres/models/readings.sql || fail 'the script failed'; transactions 1
python3 "$CHECK_DIR/../../../docs/run_scripts.py" target/postgres '' || fail 'the driver failed'; transactions 1

# A failed batch leaves its period as it was, the others load, and what is below is skipped.
sql 'delete from log; update raw set divisor = case id when 2 then 0 else 2 end'
try $days && fail 'a failed batch exited 0'
says 'batch 2024-01-02 failed' 'division by zero' 'partial readings' 'skipped below'
shares '5 10 5 5'; recorded 'partial success|3'
expect 'select note from log' 'before after'

sql 'delete from log; update raw set divisor = case id when 4 then 0 else 5 end'
make -s -C target/postgres >../said 2>&1 && fail 'make exited 0 after a failed batch'
shares '2 2 2 5'
expect 'select note from log' before

# After a failed first batch, no other is tried.
sql 'delete from log; update raw set divisor = case id when 1 then 0 else 1 end'
try $days && fail 'a failed first batch exited 0'
shares '2 2 2 5'; recorded 'error|'
expect 'select count(*) from log' 0

sql 'update raw set divisor = case id when 3 then 0 else 1 end'
try $days --full-refresh && fail 'a failed full refresh exited 0'
shares '2 2 2 5'

# A hook's timeout counts for each batch by itself.
model readings "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at',
  batch_size='day', begin='2024-01-01', unique_key='id',
  pre_hook=[\"set local statement_timeout = '3s'\", \"insert into log values ('before')\"]) }}
  select id, at, 7 as share, pg_sleep(case id when 3 then 60 else 0 end)::text as memory, '' as run,
    txid_current() as transaction from {{ ref('staged') }}"
sql 'delete from log'
try $days && fail 'a batch outlasted its timeout'
says 'statement timeout' 'partial +readings'
shares '7 7 2 7'
expect 'select note from log' before
