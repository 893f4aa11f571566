# A load and a rebuild read as much of information_schema however many other tables the server has.
database=$PGDATABASE
echo "shop: {target: dev, outputs: {dev: {type: mysql, schema: $database}}}" >profiles.yml
model loaded "{{ config(materialized='incremental', unique_key='id') }} select 1 as id"
model rebuilt "{{ config(materialized='table') }} select 1 as id"
model shown 'select 1 as id'
delsert compile --stdout >../stream.sql || exit 1
$MARIADB <../stream.sql || fail 'the first build failed'
# A foreign key could refer to a table that has an index.
$MARIADB "$database" -e 'create index by_id on loaded (id); create index by_id on rebuilt (id)' || exit 1

# MariaDB copies what it reads of the catalog into temporary tables.
rows_read() {
  { cat ../stream.sql; echo "show session status like 'Handler_tmp_write';"; } | $MARIADB -N | tail -1 | cut -f2
}
[[ "$($MARIADB -Ne 'select version()')" = *MariaDB* ]] || rows_read() {
  { cat ../stream.sql; echo "show session status like 'Opened_table_definitions';"; } | $MARIADB -N | tail -1 | cut -f2
}

before=$(rows_read)
for number in $(seq 200); do
  echo "create table t$number (a int primary key, b int, c int) engine = memory;"
done | $MARIADB "$database" || exit 1
after=$(rows_read)
[ "$after" -le $((before + 100)) ] || fail "a run read $before rows of the catalog, and now reads $after"
