# Only those who build may use the record, no run fails for want of it, and nobody's code runs through it.
loader=loader_$PGDATABASE reader=reader_$PGDATABASE
sql "create role $loader login; create role $reader login; grant all on schema public to $loader;
  alter default privileges grant all on tables to public, $reader;
  alter default privileges for role $loader grant select on tables to $reader"
model totals "{{ config(materialized='table') }} select 1 as id"
echo "select * from {{ ref('totals') }} where id is null" >tests/has_ids.sql
rows() { expect 'select count(*) from public_delsert.runs' $1; }

# A DBA installs the runtime.
delsert compile && psql -X -v ON_ERROR_STOP=1 -f target/postgres/runtime.sql || fail 'the installation failed'
expect "select has_table_privilege('$reader', 'public_delsert.runs', 'select, insert, delete, trigger')" f
PGUSER=$loader build
[ "$(grep -c 'not recorded: permission denied' ../said)" = 1 ] || fail "$(cat ../said)"
PGUSER=$loader build --plain
PGUSER=$reader build -s has_ids
lacks 'not recorded'
PGOPTIONS='-c default_transaction_read_only=on' build -s has_ids
says '^1 succeeded'
rows 0

sql "grant select, insert, delete on public_delsert.runs to $loader"
PGUSER=$loader PGOPTIONS='-c default_transaction_isolation=serializable' build
build -s has_ids
rows 3

sql "create function shout() returns trigger language plpgsql as \$\$ begin raise warning 'shouted'; return new; end \$\$;
  create trigger shout before insert on public_delsert.runs for each row execute function shout()"
PGUSER=$loader build; says 'not recorded.*trigger'; lacks shouted
PGUSER=$loader build --plain; lacks shouted
sql "drop trigger shout on public_delsert.runs; alter table public_delsert.runs owner to $reader"
build -s has_ids
PGUSER=$loader build; says 'not recorded.*owner'
rows 3

# The table comes back, and so does the schema. A login that does not inherit from the profile's role records as that.
sql 'drop table public_delsert.runs'
build -s totals --exclude has_ids
rows 1
sql "drop schema public_delsert cascade; drop table totals; grant create on database $PGDATABASE to $loader;
  grant $loader to $reader; alter role $reader noinherit" 2>/dev/null
sed -i "s/schema: public/schema: public, role: $loader/" profiles.yml
PGUSER=$reader build
PGUSER=$reader build --plain
rows 3

sql "update public_delsert.runs set finished_at = now() - interval '29 days';
  update public_delsert.runs set finished_at = now() - interval '31 days' where name = 'has_ids'"
build
rows 4
echo 'models: {+meta: {delsert: {keep_runs_days: 7}}}' >>dbt_project.yml
build
rows 4

sed -i 's/keep_runs_days: 7/keep_runs_days: 0/' dbt_project.yml
try && fail 'no days were taken'
says 'record_runs: false'
sed -i 's/keep_runs_days: 0/record_runs: false/' dbt_project.yml
build
build --plain
rows 4
sql 'drop table public_delsert.runs'
build
says '^success totals'; lacks 'not recorded'
expect "select to_regclass('public_delsert.runs') is null" t
