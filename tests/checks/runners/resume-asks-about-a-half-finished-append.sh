# A hook that fails after the commit leaves the batch loaded, so resume does not load it again unasked.
model ticks "{{ config(materialized='incremental', post_hook=after_commit('vacuum not_yet')) }} select 1 as id"
delsert compile && ! make -s -C target/postgres || fail 'the hook did not fail'
sql 'create table not_yet ()'
make -s -C target/postgres resume 2>../said && fail 'resume went on'
says 'ticks may have appended'
eval "$(grep touch ../said)"
make -s -C target/postgres resume || fail 'resume failed'
expect 'table ticks' 1
