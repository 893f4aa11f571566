# A script alone refuses a client that would garble its text. One with only ASCII runs, and so does a whole run.
model shops "{{ config(materialized='table') }} select 'café' as name"
model plain "{{ config(materialized='table') }} select 'cafe' as name"
delsert compile || exit 1
export PGCLIENTENCODING=LATIN1
psql -X -v ON_ERROR_STOP=1 -f target/postgres/runtime.sql || fail 'the runtime was refused'
psql -X -v ON_ERROR_STOP=1 -f target/postgres/models/plain.sql || fail 'a script in ASCII was refused'
psql -X -f target/postgres/models/shops.sql >../said 2>&1
says 'shops.*encoding'
expect "select to_regclass('shops') is null" t
make -s -C target/postgres || fail 'make failed'
expect 'select length(name) from shops' 4
