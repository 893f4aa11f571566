# It installs as the login role or as the profile's, or into a schema that was made for it.
model totals "{{ config(materialized='table') }} select 1 as id"
login=login_$PGDATABASE etl=etl_$PGDATABASE
sql "create role $etl; create role $login login noinherit in role $etl; grant all on schema public to $etl"
sed -i "s/schema: public/schema: public, role: $etl/" profiles.yml

installs_as() { # ROLE, after the SQL that lets it
  sql "drop schema if exists public_delsert cascade; revoke create on database $PGDATABASE from $login, $etl; $2" 2>/dev/null
  PGUSER=$login build
  expect "select distinct proowner::regrole from pg_proc where pronamespace = 'public_delsert'::regnamespace" "$1"
}
PGUSER=$login try && fail 'the run passed with no right to make a schema'
says standalone "create schema public_delsert authorization $etl"

installs_as "$login" "grant create on database $PGDATABASE to $login"
installs_as "$etl" "grant create on database $PGDATABASE to $etl"
installs_as "$etl" "create schema public_delsert authorization $etl"
build

# The login does not inherit what was granted to the profile's role.
lent="create schema public_delsert; grant usage, create on schema public_delsert to $etl"
sql "drop schema public_delsert cascade; $lent" 2>/dev/null
PGUSER=$login try && fail 'the run passed with no right to use the schema'
says standalone 'grant usage on schema public_delsert to public'
installs_as "$etl" "$lent; grant usage on schema public_delsert to public"

# A role that may not write there runs on what the schema's owner has installed.
sql 'drop schema public_delsert cascade; create schema public_delsert;
  grant usage on schema public_delsert to public' 2>/dev/null
PGUSER=$login try && fail 'the run passed with no right to write in the schema'
says standalone 'have postgres run runtime\.sql'
delsert compile && psql -X -v ON_ERROR_STOP=1 -f target/postgres/runtime.sql || fail 'the installation failed'
PGUSER=$login build
