# Trino's client has no commands of its own, so make gives it a comment with the run's id and then the script.
model totals "{{ config(materialized='table') }} select 1 as id"
delsert compile --dialect trino --database lake --schema main || exit 1
make -s -C target/trino CLIENT="tee $PWD/given.sql" >/dev/null || fail 'make failed'
head -n 1 given.sql | grep -qE '^-- 2[0-9: .-]+ [0-9a-f-]{36}$' || fail "the first line is $(head -n 1 given.sql)"
tail -n +2 given.sql | cmp - target/trino/models/totals.sql
