# The command in a failing test's message prints that test's rows, as it stands.
sql 'create table raw as select generate_series(1, 4) as id, null::int as gap'
mkdir -p dbt_packages/extra/tests
echo 'name: extra' >dbt_packages/extra/dbt_project.yml
echo 'select 71 as id' >dbt_packages/extra/tests/twin.sql
echo 'select 72 as id' >tests/twin.sql
echo 'select 73 as id' >"tests/it's odd.sql"
echo "select {{ var('n', 0) }} as id" >tests/varied.sql
echo 'select 74 as id' >tests/m.sql
echo '{% test listed(model, column_name) %} select id from {{ model }} order by id {% endtest %}' >macros/listed.sql
model m "select id, gap from {{ source('app', 'raw') }}"
cat >models/tests.yml <<YAML
sources:
  - name: app
    schema: public
    tables: [{name: raw, columns: [{name: gap, data_tests: [{listed: {config: {where: id = 3, tags: [of_source]}}}]}]}]
models:
  - name: m
    columns:
      - name: gap
        data_tests:
          - listed: {config: {where: id = 1, tags: [first]}}
          - listed: {config: {where: id > 1, limit: 2, tags: [second]}}
YAML
build -s m,resource_type:model --indirect-selection empty -t prod

gives() { # ROWS FLAGS...
  try -t prod "${@:2}" && fail "${*:2}: the run exited 0"
  command=$(sed -n 's/^  rows: //p' ../said | head -n 1)
  got=$(bash -c "$command -At" | tr -d '|' | xargs)
  [ "$got" = "$1" ] || fail "$command gave $got"
}
gives 71 -s package:extra
gives 72 -s twin,package:shop
gives 73 -s '*odd'
gives 74 -s m,test_type:singular
gives 3 -s tag:of_source
gives 1 -s tag:first
gives '2 3' -s tag:second
export VARS='{n: 75, token: hunter2}'
gives 75 -s varied --vars "$VARS"
lacks hunter2

# The run builds one input of the test, and defers the other.
model mine "select {{ 1 if target.name == 'prod' else 2 }} as id"
model theirs "select {{ 10 if target.name == 'prod' else 20 }} as id"
build -s mine theirs -t prod
echo "select a.id + b.id from {{ ref('mine') }} as a, {{ ref('theirs') }} as b" >tests/mixed.sql
try -s mine --defer-target prod && fail 'the run exited 0'
command=$(sed -n 's/^  rows: //p' ../said)
[ "$(bash -c "$command -At")" = 12 ] || fail "$command gave other rows"
[ -z "$(delsert show -s mixed --defer-target prod --empty | psql -XAt 2>&1)" ] || fail '--empty gave rows'
