# Whatever fails, is cut off or tries to commit, a dry run leaves the database as it was.
sql "create table log (id int);
  create table parents (id int primary key);
  create table children (id int references parents initially deferred);
  create procedure commits() language plpgsql as \$\$ begin insert into log values (1); commit; end \$\$"
model stored "{{ config(materialized='table') }} select 1 as id"
build
state() { pg_dump | grep -v '^\\' | md5sum; }
before=$(state)
unchanged() { [ "$(state)" = "$before" ] || fail "$1 changed the database"; }
hooked() { model hooked "{{ config(materialized='table', schema='new', post_hook=$1) }} select 1 as id"; }

echo 'on-run-start: ["insert into log values (1); commit; end", "vacuum log"]' >>dbt_project.yml
model stored "{{ config(materialized='table') }} select 2 as id"
echo "select * from {{ ref('stored') }} where id <> 2 or not exists (select from log)" >tests/sees_the_run.sql
hooked "[after_commit('create index concurrently on log (id)'), \"copy log to '$PWD/log.csv'\", 'commit']"
build --dry-run; unchanged 'a dry run'
says 'Left out of hooked: create index concurrently' 'Left out of hooked: copy log to' 'Left out of .*vacuum log' \
  'public.stored: others could neither read nor write' 'public.log: others could read' 'sequence'
tail -n 1 ../said | grep -q 'nothing was kept' || fail 'the last line does not say that nothing was kept'

delsert compile --stdout --dry-run >dry.sql || exit 1
psql -X1 -f dry.sql >../said 2>&1 || fail 'it failed under psql -1'; unchanged 'psql -1'
psql -X -v AUTOCOMMIT=off -c 'select 1' -f dry.sql >../said 2>&1 || fail 'it failed with AUTOCOMMIT off'
unchanged 'AUTOCOMMIT off'
PGOPTIONS='-c default_transaction_isolation=serializable' psql -X -f dry.sql >../said 2>&1 \
  || fail 'it failed under another isolation level'
unchanged 'another isolation level'

for line in $(grep -n '^:delsert_\(report\|undo_all\)' dry.sql | cut -d: -f1); do
  head -n "$line" dry.sql >cut.sql
  psql -X -f cut.sql >../said 2>&1 && fail "a cut at line $line exited 0"
  { cat cut.sql; echo 'commit;'; } | psql -X >../said 2>&1
done
unchanged 'a cut input'
{ sed '/^:delsert_undo_all/,$d' dry.sql; printf '%s\n' '\endif' '\endif'; } | psql -X1 -f - >../said 2>&1 && fail 'psql -1 committed'
says 'a dry run cannot commit|the input ended early'; unchanged "the caller's commit"
{ sed '/^:delsert_undo_all/,$d' dry.sql; echo 'commit;'; } | psql -X >../said 2>&1 && fail 'a commit was let through'
says 'a dry run cannot commit'; unchanged 'a commit in the stream'

for hook in "'call commits()'" "\"prepare transaction 'x'\"" "'select 1 / 0'"; do
  hooked "$hook"
  try --dry-run --keep-going && fail "the hook $hook exited 0"
  says '1 failed.*nothing was kept'; unchanged "the hook $hook"
done

# A deferred constraint is checked where the node would commit, and is deferred again for the next.
hooked "['insert into children values (1)']"
try --dry-run && fail 'a broken deferred constraint exited 0'
says 'violates foreign key' 'error +hooked'
hooked "['insert into children values (1)', 'insert into parents values (1)']"
build --dry-run; unchanged 'a deferred constraint'

echo "{% macro fill() %}{% do run_query('insert into log values (7); commit') %}{% endmacro %}" >macros/fill.sql
{ delsert run-operation fill --dry-run | psql -X; } >../said 2>&1 || fail 'the operation failed'
says 'public.log' 'nothing was kept'; unchanged 'an operation'

for flags in '' '--stdout --plain' '--stdout --dialect mysql' '--stdout --dialect trino'; do
  delsert compile --dry-run $flags >/dev/null 2>../said && fail "--dry-run $flags was taken"
  says '--dry-run'
done
[ ! -e target ] || fail 'a dry run wrote a target directory'
