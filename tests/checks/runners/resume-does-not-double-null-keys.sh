# Under `null_keys: distinct` each load adds its NULL keys again, so resume does not repeat it.
keyed() { model visits "{{ config(materialized='incremental', unique_key='id', meta={'delsert': {'null_keys': 'distinct'}}) }}
  select null::int as id $1"; }
echo "select * from {{ ref('visits') }}" >tests/fails.sql
keyed ''
delsert compile && ! make -s -C target/postgres || fail 'the test did not fail'
keyed '-- changed'
rm tests/fails.sql
delsert compile && make -s -C target/postgres resume || fail 'resume failed'
expect 'select count(*) from visits' 1
