# Each command that the manual or --help shows works as it is written, in a project that has the names which they use.
repository=$(cd "$CHECK_DIR/../../.." && pwd)

cat >profiles.yml <<YAML
shop:
  target: dev
  outputs:
    dev: {type: postgres, dbname: $PGDATABASE, schema: analytics}
    prod: {type: postgres, dbname: $PGDATABASE, schema: prod}
YAML
cat >models/sources.yml <<'YAML'
sources:
  - name: app
    schema: raw
    loaded_at_field: at
    freshness: {warn_after: {count: 1, period: day}}
    tables: [{name: events}]
  - {name: raw, tables: [{name: sales}]}
models:
  - {name: orders, columns: [{name: amount, data_tests: [not_null]}]}
YAML
model payments "select id, amount, at from {{ source('app', 'events') }}"
model orders "{{ config(materialized='incremental', unique_key='id') }}
  select id, amount, amount as total, at from {{ ref('payments') }}
  {% if is_incremental() %} where at >= (select max(at) from {{ this }}) {% endif %}"
model sales "select net, tax from {{ source('raw', 'sales') }}"
model ledger "select net + tax as gross from {{ ref('sales') }}"
cat >macros/operations.sql <<'SQL'
{% macro grant_select(role) %}{% do run_query('grant select on raw.events to ' ~ role) %}{% endmacro %}
{% macro drop_old_tables() %}
  {% for row in run_query("select tablename from pg_tables where tablename like 'old%'") %}
    {% do run_query('drop table raw.' ~ row[0]) %}
  {% endfor %}
{% endmacro %}
SQL

sql "create schema raw; create table raw.events as select 1 as id, 5 as amount, now() as at;
  create table raw.sales as select 10 as net, 2 as tax"
psql -Xqc 'create role reporter' 2>/dev/null
build --target prod
build
delsert snapshot -q && delsert compile -q || fail 'the project does not compile'
git init -q -b main && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm first || fail 'no commit'
git update-ref refs/remotes/origin/main HEAD
ln -s "$repository/docs" docs
mkdir -p "$HOME/.local/share/bash-completion/completions"

pages=$(ls "$repository"/docs/*.md | grep -v -e testing -e performance -e commands)
in_blocks() { awk '/^```/ { is_shell = $0 == "```sh"; next } is_shell' "$@"; }
in_text() { grep -oh '`\(delsert\|make\) [^`]*`' "$@" | tr -d '`' | sed 's/\\|/|/g'; }
in_help() {
  for command in '' compile show snapshot diff migrate run-operation ls lineage probe 'source freshness' completions; do
    delsert $command -h | sed -n '/^Example/,$ s/^  //p' | sed 's/  .*//'
  done
}
# Left out are a command's bare name, a form with a word in capitals for the reader to fill in, and a file that is only an example.
whole() { grep -vE '^(delsert|make) [a-z-]+$|^make -[A-Za-z]$| [A-Z]{3,}\+?( |$)|CLIENT='; }

mapfile -t examples < <(
  in_blocks $pages | sed "s/'dbname=warehouse'/dbname=$PGDATABASE/"
  { in_text "$repository/README.md" $pages | whole; in_help; } | sort -u
)
[ ${#examples[@]} -gt 70 ] || fail "only ${#examples[@]} examples were found"

for example in "${examples[@]}"; do
  # psql reads the second line of an example that has two.
  if [[ $example = psql*'"select '* && $example != *'"' ]]; then first_line=$example; continue; fi
  example="$first_line $example" first_line=

  # An earlier example may have left a staged run or an operation in the target directory.
  if [[ $example = ' make '* || $example = *target/postgres* ]]; then delsert compile -q; fi
  bash -o pipefail -c "$example" </dev/null >../said 2>&1 || fail "$example: $(tail -n 5 ../said)"
  lacks '^ERROR' '^psql:.*ERROR'
done

# The README's blocks start in the repository. Of the first, the pipe has run above, and the rest has led to this check.
mkdir ../clone && cp -r "$repository/fixtures" ../clone && cd ../clone || exit
in_blocks "$repository/README.md" | grep -v -e '^cargo install' -e '^tests/run' -e '# in your dbt project' >../readme.sh
bash -e -o pipefail ../readme.sh >../said 2>&1 || fail "the README's commands fail: $(tail -n 5 ../said)"
says 'success full_sample_purchase_history'
