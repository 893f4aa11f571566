# A goal runs its node, what that waits for, their tests and the project's hooks. Several make one run, which resume keeps.
printf '%s\n' "on-run-start: insert into ran values ('start')" "on-run-end: insert into ran values ('end')" >>dbt_project.yml
echo "models: {+materialized: table, +post-hook: \"insert into ran values ('{{ this.name }}')\"}" >>dbt_project.yml
model base 'select 1 as id'
model orders "select id from {{ ref('base') }}"
model below "select id from {{ ref('orders') }}"
model beside "select id from {{ ref('base') }}"
model late "select id from {{ ref('base') }}, not_yet"
echo "select * from {{ ref('orders') }} where id < 0" >tests/of_orders.sql
echo "select * from {{ ref('orders') }} except select * from {{ ref('beside') }}" >tests/of_both.sql
cat >models/unit.yml <<'YAML'
unit_tests:
  - {name: copies, model: orders, given: [{input: ref('base'), rows: [{id: 5}]}], expect: {rows: [{id: 5}]}}
YAML
sql 'create table ran (name text)'
delsert compile || exit 1

made() { sql 'delete from ran'; make -s -j2 -C target/postgres "$@" >../said 2>&1; }
ran() { expect 'select name from ran order by 1' "$1"; }

made orders || fail 'one goal failed'
ran 'base end orders start'; says of_orders '^pass +orders.copies' '^6 succeeded, 0 failed, 0 skipped'; lacks of_both below
made orders beside orders || fail 'two goals failed'
ran 'base beside end orders start'; says of_orders of_both

made -k late orders && fail 'a failing goal passed'
ran 'base orders start'; says '\[.*late\] Error' 'FAILED: late'; lacks '[0-9a-f]{12}\] Error'

# A wrong goal, also one that is a folder there, runs nothing and leaves the last run to be resumed.
for goal in ordres models Makefile 'a;b' "it's"; do
  made orders "$goal" && fail "$goal passed"
  says "(no node named|unlike:).* $goal"; ran ''
done
made resume orders && fail 'resume took a goal'
made -n below || fail 'make -n failed'
says 'run .below' on-run-end; ran ''

sql 'create table not_yet as select 1 as n'
made resume || fail 'resume failed'
ran 'end late'

# A Makefile that includes this one keeps its own goals.
printf 'orders: all\n\t@echo mine\ninclude target/postgres/Makefile\n' >Makefile
sql 'delete from ran'
make -s orders >../said 2>&1 || fail 'the including Makefile failed'
ran 'base below beside end late orders start'; says mine
