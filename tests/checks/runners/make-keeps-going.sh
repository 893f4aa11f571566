# Compiled with --keep-going, make needs no -k. It records the skips, runs on-run-end and fails, and each resume ends again.
echo "on-run-end: insert into ended select count(*) from public_delsert.runs where status = 'skipped'" >>dbt_project.yml
model a_broken 'select 1 as id from not_yet'
model below "select * from {{ ref('a_broken') }}"
model z_beside 'select 1 as id'
sql 'create table ended (skips int)'
delsert compile --keep-going || exit 1
made() { make -s -C target/postgres "$@" >../said 2>&1; }

made && fail 'the run passed'
says '^2 succeeded, 1 failed, 1 skipped$'
expect "select skips, to_regclass('z_beside') is not null from ended" '1|t'
made resume && fail 'resume passed'
sql 'create table not_yet ()'
made resume && made resume || fail 'resume failed'
says '^4 succeeded, 0 failed, 0 skipped$'
expect 'select count(*) from ended' 3

# As in dbt, a failed hook at the start skips the hooks after it, and the nodes only if the project says so.
echo 'on-run-start: ["select 1 / 0", "select 1"]' >>dbt_project.yml
delsert compile --keep-going && ! made || fail 'the run passed'
says '^4 succeeded, 1 failed, 1 skipped$'
echo 'flags: {skip_nodes_if_on_run_start_fails: true}' >>dbt_project.yml
delsert compile --keep-going && ! made || fail 'the run passed'
says '^1 succeeded, 1 failed, 4 skipped$'

# Without the flag, a failure skips on-run-end.
sed -i '/^on-run-start/d' dbt_project.yml; sql 'drop table not_yet cascade' 2>/dev/null
delsert compile && ! made -k || fail 'the run passed'
says '^1 succeeded, 1 failed, 2 skipped$' '^skipped .*on-run-end'
