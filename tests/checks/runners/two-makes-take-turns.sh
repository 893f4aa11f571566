# A second make in one folder waits, and neither wipes out the other's state nor runs a later compile.
model slow "{{ config(materialized='table') }} select gate() as id"
model ticks "{{ config(materialized='incremental') }} select '{{ invocation_id }}' as run from {{ ref('slow') }}"
delsert compile || exit 1

overlap() {
  close_gate
  make -s -C target/postgres & first=$!
  at_gate
  : >../said; make -s -C target/postgres 2>../said & second=$!
  eventually grep -q Waiting ../said
}
overlap; open_gate
wait $first && wait $second || fail 'a make failed'
expect 'select count(*), count(distinct run) from ticks' '2|2'

overlap; delsert compile --full-refresh; open_gate
wait $first || fail 'the first make failed'
wait $second && fail 'the second make ran a later compile'
expect 'select count(*) from ticks' 3
