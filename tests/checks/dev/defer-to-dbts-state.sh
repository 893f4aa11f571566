# --defer takes its names from dbt's manifest, and prefers this target's relation unless it favors the state.
model parent "{{ config(materialized='table') }} select '{{ target.name }}' as built_for"
model child "{{ config(materialized='table') }} select built_for from {{ ref('parent') }}"
mkdir state
cat >state/manifest.json <<JSON
{"metadata": {"adapter_type": "postgres"}, "nodes": {"model.shop.parent":
  {"database": "$PGDATABASE", "schema": "prod", "alias": "parent", "config": {"materialized": "table"}}}}
JSON
build --target prod
DBT_DEFER=true DBT_STATE=state build -s child; expect 'table public.child' prod

build -s parent
try -s child --defer --state state && fail 'it guessed'; says 'public.parent exists' favor-state
delsert probe -q -s child --defer --state state | psql -X >delsert-catalog.json
build -s child --defer --state state; expect 'table public.child' dev
build -s child --defer --defer-state state --favor-state; expect 'table public.child' prod

try -s state:modified --state state && fail 'it compared with something else'; says '--base'
