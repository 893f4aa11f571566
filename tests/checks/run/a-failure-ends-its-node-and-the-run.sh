# Wherever a node fails, its error is shown once and recorded, and only --keep-going lets anything run after it.
sql 'create table log (id int unique deferrable initially deferred)'
echo 'on-run-end: ["insert into log values (9)"]' >>dbt_project.yml
model below "select * from {{ ref('a_broken') }}"
model z_beside 'select 1 as id'
statuses() { expect "select status from public_delsert.runs order by started_at" "$*"; sql 'truncate public_delsert.runs'; }

fails_once() { # CONFIG MESSAGE
  model a_broken "{{ config(materialized='table', $1) }} select 1 as id"
  delsert compile || exit 1
  for runner in try 'psql -X -f target/postgres/run.sql'; do
    $runner >../said 2>&1 && fail "$1 did not fail $runner"
    [ "$(grep -c ERROR ../said)" = 2 ] || fail "$(cat ../said)"
    says "$2" '0 succeeded, 1 failed, 3 skipped'
    expect "select to_regclass('z_beside') is null, (select count(*) from log)" 't|0'
    expect "select count(*) from public_delsert.runs where message ~ '$2'" 1
    statuses error skipped skipped skipped
  done

  try --keep-going && fail "$1 did not fail with --keep-going"
  says '2 succeeded, 1 failed, 1 skipped'
  expect 'table log' 9
  statuses error skipped success success
  sql 'drop view z_beside; truncate log'
}
fails_once "post_hook='select 1 / 0'" 'division by zero'
fails_once "post_hook='insert into log values (1), (1)'" 'duplicate key'
fails_once "post_hook=[after_commit('vacuum absent'), after_commit('insert into log values (1)')]" 'absent'

# An error's text is never taken for psql's input.
sql 'create function complain() returns int language plpgsql as
  $$ begin raise exception using message = E'"'a \\'; \\\\q :delsert_ok \`false\`\\n\\\\q'"'; end $$'
fails_once "post_hook='select complain()'" ':delsert_ok'

# The caller's transaction goes on after the failure, and fails in the end.
delsert compile --stdout --keep-going | psql -X -1 -f - >../said 2>&1 && fail 'psql -1 exited 0'
says '^success z_beside' '2 succeeded, 1 failed, 1 skipped'
expect "select to_regclass('z_beside') is null, (select count(*) from log)" 't|0'

model a_broken 'select 1 as id'
for flags in -1 '-v AUTOCOMMIT=off' '-v FETCH_COUNT=2'; do
  delsert compile --stdout | psql -X $flags -f - >../said 2>&1 || fail "psql $flags failed: $(cat ../said)"
  statuses success success success success
  sql 'truncate log'
done

# An input that ends between two nodes is no success.
delsert compile --stdout | sed '/delsert_name .z_beside/,$d' | psql -X >../said 2>&1 && fail 'a cut input exited 0'

delsert compile --stdout --plain --keep-going >/dev/null 2>../said && fail '--plain took --keep-going'
says 'make -k'
delsert compile --stdout --dialect sqlite --schema main --keep-going >/dev/null 2>../said && fail 'sqlite took it'
says 'make -k'
