# Where many children wait for many tests through a barrier, each runner still skips them all for one failure.
model parent "{{ config(materialized='table') }} select 1 as id"
model apart 'select 1 as id'
for n in $(seq 33); do
  model "child_$n" "select * from {{ ref('parent') }}"
  echo "select * from {{ ref('parent') }} where id = 0" >"tests/check_$n.sql"
done
echo "select * from {{ ref('parent') }} where id in (select id from bad)" >tests/check_7.sql
sql 'create table bad as select 1 as id'
children="select count(*) from pg_views where viewname like 'child%'"

try --keep-going && fail 'the stream passed'
says '34 succeeded, 1 failed, 33 skipped'
lacks barrier

delsert compile || exit 1
make -j2 -k -C target/postgres child_1 apart >../said 2>&1 && fail 'make passed'
says '34 succeeded, 1 failed, 1 skipped'
lacks barrier
expect "$children" 0

sql 'delete from bad'
make -C target/postgres resume >../said 2>&1 || fail 'the resume failed'
expect "$children" 1

python3 - <<'PY' || fail 'the manifest is wrong'
import json, subprocess
nodes = json.load(open("target/postgres/manifest.json"))["nodes"]
above = {}
for node in nodes:
    above[node["id"]] = set(node["parents"]).union(*(above[parent] for parent in node["parents"]))
[barrier] = [node for node in nodes if node["resource_type"] == "barrier"]
subprocess.run(["psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", "target/postgres/" + barrier["script"]], check=True)
assert sum(parent.startswith("test.") for parent in above["model.shop.child_33"]) == 33
PY

build --keep-going
says '68 succeeded, 0 failed, 0 skipped'
