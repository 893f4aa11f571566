# A target schema with a long or an odd name works, and holds none of the routines.
model totals "{{ config(materialized='incremental', unique_key='id') }} select 1 as id"
for schema in "$(printf 'a%.0s' {1..63})" 'Données 2' "it's 100%\$"; do
  build --schema "$schema"
  build --schema "$schema"
done
expect "select count(*) from pg_class where relname = 'totals'" 3
expect "select count(*) from pg_namespace where nspname ~ '_delsert$'" 3
expect "select count(*) from pg_proc join pg_class on relnamespace = pronamespace where relname = 'totals'" 0
