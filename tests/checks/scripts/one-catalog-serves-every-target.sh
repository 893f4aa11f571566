# Each kind of catalog, made in production, serves another schema. A first build there does not take production's tables
# for its own.
sql "create table raw_sales as select 1 as id, 'card' as kind"
model sales "{{ config(materialized='table') }} select * from raw_sales"
model names "select '{{ adapter.get_columns_in_relation(ref('sales')) | map(attribute='name') | join('+') }}' as names"
build --target prod -s sales

delsert probe --target prod | psql -X >../probed.json
# A catalog of 0.1.0 has no ids.
sed '/"nodes": \[/d; /{"id": /d' ../probed.json >../released.json
pg_dump --schema-only >../dump.sql
cat >../dbt.json <<'JSON'
{"sources": {}, "nodes": {"model.shop.sales": {
  "metadata": {"database": "warehouse", "schema": "prod", "name": "old_sales", "type": "BASE TABLE"},
  "columns": {"id": {"name": "id", "type": "integer", "index": 1}, "kind": {"name": "kind", "type": "text", "index": 2}}}}}
JSON
for catalog in probed.json released.json dump.sql dbt.json; do
  build --catalog "../$catalog" --schema "from_${catalog%.*}"
  expect "table from_${catalog%.*}.names" id+kind
done

# Production's table keeps a column that its model has lost. Another model asks for it without a `ref`.
model kept "{{ config(materialized='incremental') }} select 1 as id, 2 as lost"
build --target prod -s kept
model kept "{{ config(materialized='incremental') }} select 1 as id"
model reader "select {{ adapter.get_columns_in_relation(ref('kept')) | length }} as width"
model seeker "{{ config(materialized='table') }}
  select {{ 1 if adapter.get_relation(target.database, target.schema, 'kept') else 0 }} as found"
delsert probe --target prod | psql -X >delsert-catalog.json
build --target prod -s reader; expect 'table prod.reader' 2
build -s seeker; expect 'table seeker' 0
build -s +reader; expect 'table reader' 1
build -s seeker; expect 'table seeker' 1

# One query reads a deferred model under production's name, and another under this target's.
model kinds "{% set both = 'select kind from ' ~ ref('sales') ~ ' cross join ' ~ ref('kept') ~ ' group by 1' %}
  select '{{ run_query(both).columns[0].values() | join('+') if execute }}' as kinds"
delsert probe --target prod | psql -X >delsert-catalog.json
build -s kept kinds --defer-target prod; expect 'table kinds' card

# What production has not built yet gets a first build here too.
model fresh "{{ config(materialized='table') }} select {{ adapter.get_columns_in_relation(this) | length }} as width"
delsert probe --target prod | psql -X >delsert-catalog.json
build -s fresh; expect 'table fresh' 0

# The same schema of another database is another target too.
other=${PGDATABASE}_other
sql "create database $other"
PGDATABASE=$other build --target prod --database "$other" -s seeker
PGDATABASE=$other build --target prod --database "$other" -s +reader
PGDATABASE=$other expect 'select found, width from prod.seeker, prod.reader' '0|1'
sql "drop database $other"

# SQLite's script cannot branch on its own view, so it takes another target's run for a first build, and checks that.
rm models/* delsert-catalog.json
model again "select {{ 1 if load_relation(this) else 0 }} as was_there"
lite() { { echo "attach '../trial.db' as trial;"; delsert "$@" --dialect sqlite; } | sqlite3 -bail ../lite.db; }
rm profiles.yml
sqlite3 ../lite.db 'create view again as select 1 as was_there'
lite probe --schema main >../lite.json
lite compile --stdout --schema trial --catalog ../lite.json >../said 2>&1 || fail "$(tail -n 3 ../said)"
[ "$(sqlite3 ../trial.db 'select * from again')" = 0 ] || fail "the first build saw the other target's view"
lite compile --stdout --schema trial --catalog ../lite.json >../said 2>&1 && fail 'the second build was not refused'
says 'trial.again has appeared' 'compile --staged'
