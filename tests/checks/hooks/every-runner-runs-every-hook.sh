# Timeouts, roles and procedures that commit work under each way of running, with and without the runtime.
role="builder_$PGDATABASE"
sql "create role $role; grant all on schema public to $role;
  create table log (n int);
  create procedure tidy_up() language plpgsql as \$\$ begin insert into log values (1); commit; end \$\$;
  alter default privileges revoke execute on functions from public"
echo 'on-run-end: call tidy_up()' >>dbt_project.yml
model timed "{{ config(materialized='incremental', unique_key='id',
  pre_hook=['insert into log values (100)', 'set statement_timeout = ' ~ var('limit', 60000)]) }}
  select 1 as id, '{{ invocation_id }}' as run from pg_sleep({{ var('seconds', 0) }})"
model tidied "{{ config(materialized='table', pre_hook='set role $role',
  post_hook=[after_commit('call tidy_up()'), after_commit('vacuum log')]) }} select 1 as id"

by_pipe() { delsert compile --stdout "$@" | psql -X; }
by_file() { delsert compile "$@" && psql -X -f target/postgres/run.sql; }
by_make() { delsert compile "$@" && make -s -C target/postgres; }
by_driver() { delsert compile "$@" && python3 "$CHECK_DIR/../../../docs/run_scripts.py" target/postgres ''; }

for linking in '' --standalone; do
  for runner in by_pipe by_file by_make by_driver; do
    sql 'delete from log'
    $runner $linking >../said 2>&1 || fail "$runner $linking failed: $(tail -n 3 ../said)"
    $runner $linking -s timed --vars '{limit: 1000, seconds: 20}' >../said 2>&1 && fail "$runner $linking ran on"
    says 'statement timeout'
    expect 'select sum(n) from log' 102
  done

  # With no transaction around it, the script refuses whole, even if the client goes on.
  sql 'delete from log'
  delsert compile $linking || exit 1
  psql -X -f target/postgres/models/timed.sql >../said 2>&1; says 'statement_timeout.*takes a transaction'
  expect 'select count(*) from log' 0
  psql -XqAt -1 -v ON_ERROR_STOP=1 -f target/postgres/models/timed.sql -c 'show statement_timeout' >../said || exit 1
  says '^0$'
  psql -X -v ON_ERROR_STOP=1 -f target/postgres/models/tidied.sql || exit 1
  delsert compile --stdout --plain -s tidied $linking | psql -X -v ON_ERROR_STOP=1 || exit 1
  expect 'select sum(n) from log' 103
done

grep -q '"name":"timed".*"one_unit":true' target/postgres/manifest.json || fail 'timed is one transaction'
grep -q '"resource_type":"operation".*"one_unit":false' target/postgres/manifest.json || fail 'the hook may commit'

build --dry-run; says 'call tidy_up'
expect 'select sum(n) from log' 103

model vacuumed "{{ config(post_hook=after_commit('set statement_timeout = 60000; vacuum log')) }} select 1 as id"
build -s vacuumed; says 'statement_timeout cannot hold'
