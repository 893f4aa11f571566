# The clients that stop at the first error, with $MARIADB among them: a probe that fails fails only its node.
. "$CHECK_DIR/stages.bash"
. "$CHECK_DIR/../run/engines.bash"
record_runs

play() {
  try_make() { make -s -C target/$engine CLIENT="$client" "$@" >../said 2>&1; }
  sql "create table inbox as select 'red' as colour" >/dev/null
  model stamped "$table select '{{ invocation_id }}' as id from {{ ref('wider') }}"
  compile --staged || fail 'the compile failed'
  run_make -j4; expect 'select red_ish from wider' red_ish_ish
  expect "select count(*) from $runs where invocation_id = (select id from stamped)" 5

  # A first build asks nothing about its own table, and a later one does.
  model marks "{{ config(materialized='incremental') }} select 1 {% if is_incremental() %}
    + {{ run_query('select n from ' ~ this).rows | length }} {% endif %} as n"
  compile --staged; run_make marks; run_make marks; run_make marks
  expect 'select n from marks order by n' '1 2 3'
  rm models/marks.sql

  sql "insert into inbox values ('tan')"
  model stuck "$(pivot missing colours)"
  compile --staged; make_fails -k
  says 'the probe for stuck' missing '5 succeeded, 1 failed'
  expect 'select tan from wide' tan_ish

  model stuck "$(pivot colour colours)"
  compile --staged; run_make resume
  expect 'select tan from stuck' tan_ish; expect 'select count(*) from ticks' 2
}
on_each_engine play
