# However many rounds it takes, a staged run has one clock, one id, one summary, and runs each node and hook once.
. "$CHECK_DIR/stages.bash"
sql "create table inbox as select 'red' as colour; create table journal (at serial, note text)"
stamp="'{{ invocation_id[:] }}' as id, '{{ invocation_id }}' as same, '{{ run_started_at.timestamp() }}' as began"
model early "$table select $stamp"
model late "$table select $stamp, {{ selected_resources | length }} as nodes from {{ ref('wider') }}"
model twice "$table {% set from = ' from ' ~ ref('wide') %} {% if execute %}
  {% set column = run_query('select colour from inbox order by 1 desc').columns[0].values() | sort | last %}
  {% set cell = run_query('select ' ~ column ~ from).columns[0].values() | sort | last %}{% endif %}
  {{ log('twice has ' ~ cell, true) if execute }} select '{{ cell }} {{ var('word') }}' as cell"
model inlined "{{ config(materialized='ephemeral') }} $(pivot colour colours | sed 's/{{ config[^}]*}}//')"
model reader "select * from {{ ref('inlined') }}"
note() { echo "\"{% if execute %}{% for row in run_query('select $1 from $2 order by 1') %}insert into journal (note) values ('$3 {{ row[0] }} $4');{% endfor %}{% endif %}\""; }
{
  echo "on-run-start: [$(note 'distinct colour' inbox start)]"
  echo "on-run-end: [$(note nodes late end '{{ results | length }}')]"
} >>dbt_project.yml

# The committed catalog is neither read nor written, and make needs neither the folder nor the variables of the compile.
echo 'not a catalog' >delsert-catalog.json
DBT_FULL_REFRESH=false staged --vars "{word: 'a \$HOME \`b\` @SUPPORT@ #%'}"
[ ! -e target/postgres/manifest.json ] || fail 'manifest.json lists a part of the run'
! psql -X -f target/postgres/run.sql 2>/dev/null || fail 'run.sql ran a part of the run'
run_make -n; expect 'select count(*) from journal' 0
DBT_FULL_REFRESH=true DBT_TARGET=prod run_make -j4 CLIENT="sh -c 'echo [a banner]; exec psql -X'"
[ "$(grep -c succeeded ../said)" = 1 ] && [ "$(grep -c 'twice has red_ish' ../said)" = 1 ] || fail "$(cat ../said)"
says '^10 succeeded, 0 failed, 0 skipped'
expect 'select note from journal order by at' 'start red end 8 8'
expect 'select cell from twice' 'red_ish a $HOME `b` @SUPPORT@ #%'
expect 'select red from reader' red_ish
expect 'select count(*), count(distinct unique_id), count(distinct invocation_id) from public_delsert.runs' '10|10|1'
expect 'select count(*) from early join late using (id, same, began) where id = same
  and id in (select invocation_id from public_delsert.runs)' 1
[ "$(cat delsert-catalog.json)" = 'not a catalog' ] || fail 'the catalog has changed'

# A second make is another night, with no answer of the first.
sql "insert into inbox values ('blue')"
run_make -j4
expect 'select blue from wide' blue_ish; expect 'select blue from reader' blue_ish
expect 'select count(*) from ticks' 2
expect 'select count(distinct invocation_id) from public_delsert.runs' 2

# A goal takes its own rounds, and no other node's.
run_make wider; says 'probe +wider'; lacks twice ticks

# An operation gets its rounds too.
echo "{% macro list() %}{% for row in run_query('select colour from inbox order by 1') %}
  {% do run_query('create table seen_' ~ row[0] ~ ' ()') %}{% endfor %}{% endmacro %}" >macros/list.sql
delsert run-operation list --staged --vars '{word: a}' -q && run_make
expect "select count(*) from pg_tables where tablename like 'seen%'" 2
