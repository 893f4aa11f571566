# `runtime_schema` names the schema, a second installation writes nothing, and `standalone` installs none.
model totals "{{ config(materialized='incremental', unique_key='id') }} select 1 as id"
echo 'models: {+meta: {delsert: {runtime_schema: Our tools}}}' >>dbt_project.yml
schemas="select nspname from pg_namespace where nspname !~ '^(pg_|information|public$)'"
build
expect "$schemas" 'Our tools'

delsert compile || exit 1
wrote=$(psql -XqAt -1 -v ON_ERROR_STOP=1 -f target/postgres/runtime.sql -c 'select pg_current_xact_id_if_assigned()')
[ $? = 0 ] && [ -z "$wrote" ] || fail 'the second installation wrote something'

sql 'drop schema "Our tools" cascade' 2>/dev/null
sed -i 's/runtime_schema: Our tools/standalone: true/' dbt_project.yml
build
expect "$schemas" ''
expect 'table totals' 1
