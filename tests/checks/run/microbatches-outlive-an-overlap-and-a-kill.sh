# Two runs of one window double no row, and a killed client keeps only the batches that it has committed.
# needs_postgres: {version: 15}
sql "create table raw (id int, at timestamp)"
close_gate; open_gate
model staged "{{ config(event_time='at') }} select * from raw"
model readings "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at',
  batch_size='day', begin='2024-01-01', unique_key='id') }}
  select id, at, case when id = 3 then gate() end as waited from {{ ref('staged') }}"
days='--event-time-start 2024-01-01 --event-time-end 2024-01-05'
build $days
sql "insert into raw select day, timestamp '2023-12-31' + day * interval '1 day' from generate_series(1, 4) as day"
delsert compile --stdout -s readings $days >stream.sql || exit 1

close_gate
psql -X -f stream.sql & client=$!
at_gate; expect 'select id from readings order by id' '1 2'
kill -TERM $client; wait $client
open_gate; all_gone
expect 'select id from readings order by id' '1 2'

close_gate
psql -X -f stream.sql & first=$!
at_gate
psql -X -f stream.sql & second=$!
eventually holds "select ($others and wait_event = 'advisory') > 0"
open_gate
wait $first && wait $second || fail 'an overlapping run failed'
expect 'select id from readings order by id' '1 2 3 4'
