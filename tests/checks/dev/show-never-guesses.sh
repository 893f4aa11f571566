# A value that only a run knows comes from the flags or a probe. Otherwise show says how to get it.
rows() { delsert show "$@" 2>../said | psql -XqAt -v ON_ERROR_STOP=1 | xargs; }
gives() { got=$(rows "${@:2}"); [ "$got" = "$1" ] || fail "${*:2} gave $got: $(cat ../said)"; }
refused() { ! { delsert show "${@:2}" | psql -X; } >../said 2>&1 || fail "${*:2}: the pipe exited 0"; says "$1"; }

model events "{{ config(materialized='table', event_time='at') }}
  select id, timestamp '2024-01-01' + id * interval '1 day' as at from generate_series(1, 3) as id"
model marked "{{ config(materialized='incremental') }} select id from {{ ref('events') }}
  {% if is_incremental() %} where id >= {{ run_query('select max(id) from ' ~ this).columns[0][0] }} {% endif %}"
model listed "{{ config(materialized='incremental') }} select id from {{ ref('events') }}
  {% if is_incremental() %} where {{ adapter.get_columns_in_relation(this)[0].name }} = 2 {% endif %}"
model daily "{{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='id', event_time='at',
  batch_size='day', begin='2024-01-01') }} select id, at from {{ ref('events') }}"
model stamped "select '{{ run_started_at.strftime('%Y') }}' as year, length('{{ invocation_id }}') as id"
model zoned "{{ config(sql_header=\"set timezone = 'Asia/Tokyo';\") }} select current_setting('timezone') as zone"
build -s events marked

gives '1 2 3' -s marked
refused '[-]-probe' -s marked --incremental
delsert show -q -s marked --incremental --probe | psql -X >../answers.json
gives 3 -s marked --incremental --catalog ../answers.json
says "catalog's answer"
gives 2 -s listed --incremental
refused 'fully refreshed' -s marked --incremental --full-refresh

refused 'event-time-start' -s daily
refused 'one day' -s daily --event-time-start 2024-01-02 --event-time-end 2024-01-04
gives '2|2024-01-03 00:00:00' -s daily --event-time-start 2024-01-03 --event-time-end 2024-01-04

gives '2001|36' -s stamped --clock 2001-02-03
gives Asia/Tokyo -s zoned
delsert show -s zoned --bare >../said; lacks Tokyo

gives 2 --inline "select id from {{ ref('events') }}" --sample '{start: 2024-01-03, end: 2024-01-04}'

# A catalog from before the first build says nothing of a later run's table.
sql 'create table raw as select 1 as id'
model late "{{ config(materialized='incremental') }} select * from raw
  {% if is_incremental() %}{% for c in adapter.get_columns_in_relation(this) %} where {{ c.name }} > 1{% endfor %}{% endif %}"
delsert show -q -s late --incremental --probe | psql -X >../early.json
build -s late --full-refresh
refused '[-]-probe' -s late --incremental --catalog ../early.json
delsert show -q -s late --incremental --catalog ../early.json --probe | psql -X >../answers.json
gives '' -s late --incremental --catalog ../answers.json
delsert show -s late --incremental --catalog ../answers.json >../said; says 'where id > 1'
