# A model that runs again takes back its readers, also those that a barrier stands for.
inputs=
for n in $(seq 129); do
  model "part_$n" 'select 1 as id'
  inputs="$inputs${inputs:+ union all }select id from {{ ref('part_$n') }}"
done
model parts "{{ config(materialized='ephemeral') }} $inputs"
model total "{{ config(materialized='table') }} select sum(id) as id from {{ ref('parts') }}"

delsert compile && make -j2 -C target/postgres total >../said 2>&1 || fail 'the run failed'
grep -q '"barrier"' target/postgres/manifest.json || fail 'there is no barrier'
expect 'table total' 129

model part_5 'select 2 as id'
delsert compile && make -C target/postgres resume >../said 2>&1 || fail 'the resume failed'
expect 'table total' 130

model part_5 'select 3 as id'
delsert compile --staged && make -C target/postgres >../said 2>&1 || fail 'the staged run failed'
expect 'table total' 131
