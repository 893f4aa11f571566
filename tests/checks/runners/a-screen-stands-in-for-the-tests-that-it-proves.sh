# Under every runner, the tests that a screen proves read nothing more, and each still has one line and one row.
sql "create sequence reads; create table stock as select 1 as id, 'a' as kind, 2 as size;
  create function read_once() returns boolean language plpgsql stable as
    \$\$ begin perform nextval('public.reads'); return true; end \$\$"
model items 'select * from public.stock where (select public.read_once())'
model below "select * from {{ ref('items') }}"
cat >models/schema.yml <<'YAML'
models:
  - name: items
    columns:
      - {name: id, data_tests: [not_null]}
      - {name: kind, data_tests: [not_null]}
      - {name: size, data_tests: [not_null]}
YAML

piped() { try "$@"; }
in_one_transaction() { delsert compile --stdout "$@" 2>/dev/null | psql -X -1 -f - >../said 2>&1; }
from_file() { delsert compile -q "$@" && psql -X -f target/postgres/run.sql >../said 2>&1; }
made() { make -s -C target/postgres "$@" >../said 2>&1; }
by_make() { delsert compile -q "$@" && made -j3; }

afresh() { sql "alter sequence reads restart; drop table if exists public_delsert.runs" 2>/dev/null; }
reads() { expect "select case when is_called then last_value else 0 end from reads" "$1"; }
recorded() {
  expect "select status, failures from public_delsert.runs where resource_type = 'test' order by name, started_at" "$1"
}
lines() { [ "$(grep -c "^$1 " ../said)" = "$2" ] || fail "not $2 lines that say $1: $(cat ../said)"; }

for runner in piped in_one_transaction from_file by_make; do
  afresh; $runner || fail "$runner failed: $(cat ../said)"
  reads 1; lines pass 3; recorded 'pass|0 pass|0 pass|0'
  says '^5 succeeded, 0 failed, 0 skipped$'; lacks proved
done
for flag in --standalone --staged; do
  afresh; by_make $flag || fail "$flag failed: $(cat ../said)"
  reads 1; lines pass 3
done
afresh; build --dry-run; reads 1; lines pass 3
afresh; build --plain; reads 3

# One client serves the runtime, each model and the screen, and one shows that make hears them.
delsert compile -q; afresh
made CLIENT="cat | { echo >>$PWD/count; psql -X; }" || fail 'a pipeline failed'
[ "$(wc -l <count)" = 5 ] || fail "$(wc -l <count) clients were started"

# A goal takes the tests along, and a resumed run keeps their proofs.
afresh; made items || fail 'the goal failed'
made resume; reads 1; recorded 'pass|0 pass|0 pass|0'

# make cannot learn what a silent client has proved, so each test runs alone.
afresh; made CLIENT="psql -X >>$PWD/run.log 2>&1" || fail 'a silent client failed'
reads 3; recorded 'pass|0 pass|0 pass|0'

# With no runtime to install, no node comes before the screen.
afresh; by_make --resource-type test || fail 'the tests alone failed'
reads 1; lines pass 3; lacks proved

# The hooks at the end see the proved tests.
echo '{% macro tell() %}{% for it in results %}{{ log(it.node.name ~ " is " ~ it.status, info=true) }}{% endfor %}
  {% endmacro %}' >macros/tell.sql
echo 'on-run-end: "{{ tell() }}"' >>dbt_project.yml
for runner in piped by_make; do
  afresh; $runner || fail "$runner failed: $(cat ../said)"
  reads 1; says 'not_null_items_size is pass'
done
sed -i '$d' dbt_project.yml

# A stream that is cut inside a screen fails, and passes no test.
delsert compile --stdout 2>/dev/null | sed '/screen of items/q' | psql -X >../said 2>&1 && fail 'a cut stream passed'
lines pass 0

# A test that is not proved runs its own script, whether it is the first or not.
sql 'update stock set id = null'
for runner in piped from_file by_make; do
  afresh; $runner --keep-going && fail "$runner passed"
  reads 2; recorded 'fail|1 pass|0 pass|0'; says '^skipped below' '3 succeeded, 1 failed, 1 skipped$'
done
sql 'update stock set id = 1, kind = null'
afresh; piped && fail 'the pipe passed'
recorded 'pass|0 fail|1 skipped|'

# A proof is void once the relation has changed.
afresh; by_make --keep-going && fail 'make passed'
model items "select id, 'b' as kind, null::int as size from public.stock"
delsert compile -q --keep-going; made resume && fail 'a stale proof was kept'
recorded 'pass|0 pass|0 fail|1 pass|0 pass|0 fail|1'

# Tests that are held back are not screened.
model items 'select * from public.missing'
for runner in piped by_make; do
  afresh; $runner --keep-going && fail "$runner passed"
  reads 0; recorded 'skipped| skipped| skipped|'
done

# An error in one test hides no other.
model items 'select * from public.stock'
sql 'drop view items cascade; alter table stock drop kind' 2>/dev/null
for runner in piped by_make; do
  afresh; $runner --keep-going && fail "$runner passed"
  recorded 'pass|0 error| pass|0'
done

# A cancel is the error of the first test.
model items 'select gate() as id, 1 as kind, 2 as size'
sql 'drop view items cascade' 2>/dev/null
for runner in piped by_make; do
  afresh; close_gate
  if [ $runner = piped ]; then piped & else { delsert compile -q && made; } & fi
  signal_at_gate pg_cancel_backend
  wait $! && fail "$runner outlived a cancel"
  lines error 1; says 'canceling statement'; recorded 'error| skipped| skipped|'
done
open_gate; made resume || fail "resume failed: $(cat ../said)"
says '^5 succeeded'

# A screen that runs out of time is no failure, if each test alone does not.
sql "create function slow_unless_alone() returns int language plpgsql as \$\$ begin
  if current_query() ~ 'screen of' then perform pg_sleep(60); end if; return 1; end \$\$"
model items 'select slow_unless_alone() as id, 1 as kind, 2 as size'
afresh; PGOPTIONS='-c statement_timeout=3s' build
lines pass 3; lacks ERROR
