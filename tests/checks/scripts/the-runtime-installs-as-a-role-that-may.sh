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
installs_as "$etl" "create schema public_delsert; grant usage, create on schema public_delsert to $etl"
