# Each way to run a project starts from a database with no runtime, also where hooks come before the models.
echo 'on-run-start: ["create table if not exists log (at text)", "grant select on log to public"]' >>dbt_project.yml
echo 'on-run-end: ["grant select on child to public", "insert into log values (1)"]' >>dbt_project.yml
model parent "{{ config(materialized='table') }} select 1 as id"
model child "{{ config(materialized='incremental', unique_key='id') }} select id from {{ ref('parent') }}"
delsert compile || exit 1

plain() { delsert compile --stdout --plain | psql -X -v ON_ERROR_STOP=1; }
selected() { build -s +child; }
run_file() { psql -X -f target/postgres/run.sql; }
one_transaction() { psql -X -1 -f target/postgres/run.sql; }
in_parallel() { make -s -j2 -C target/postgres; }
driver() { python3 "$CHECK_DIR/../../../docs/run_scripts.py" target/postgres ''; }

# The recipe of the first release's docs, which leaves each commit to the server.
first_driver() {
  python3 - <<'PY'
import json, pathlib, psycopg
target = pathlib.Path("target/postgres")
with psycopg.connect("", autocommit=True) as connection:
    for node in json.loads((target / "manifest.json").read_text())["nodes"]:
        connection.execute((target / node["script"]).read_bytes())
PY
}

for runner in plain selected run_file one_transaction in_parallel driver first_driver; do
  sql 'drop table if exists log, parent, child; drop schema if exists public_delsert cascade' 2>/dev/null
  $runner && $runner || fail "$runner failed"
  expect 'select id, (select count(*) from log) from child' '1|2'
done

# The caller's rollback takes the installation back too.
sql 'drop table log, parent, child; drop schema public_delsert cascade' 2>/dev/null
psql -X -c begin -f target/postgres/run.sql -c rollback || fail 'the dry run failed'
expect "select to_regnamespace('public_delsert') is null and to_regclass('child') is null" t

# A resumed run installs again what was dropped meanwhile, and repeats nothing else.
model child "{{ config(materialized='table') }} select id from {{ ref('parent') }}, later"
delsert compile || exit 1
make -s -C target/postgres && fail 'the run passed'
sql 'create table later as select 1; update parent set id = 2; drop schema public_delsert cascade' 2>/dev/null
make -s -C target/postgres resume || fail 'the run did not resume'
expect 'table child' 2
