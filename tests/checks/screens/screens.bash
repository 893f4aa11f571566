# What the checks of screens share.

# tested TABLE TEST...: a source table with these tests, each in YAML's flow style.
printf 'sources:\n- name: raw\n  schema: public\n  tables:\n' >models/sources.yml
tested() {
  printf '  - name: %s\n    data_tests:\n' "$1"
  shift
  printf '    - %s\n' "$@"
} >>models/sources.yml

# on TEST COLUMN [ARGUMENTS [CONFIG]]: a test for `tested`.
on() { echo "{$1: {name: ${1}_$((RANDOM * 32768 + RANDOM)), arguments: {column_name: \"$2\", $3}, config: {$4}}}"; }

# Tests in the shapes that packages give theirs.
cat >macros/tests.sql <<'SQL'
{% test holds(model, column_name, rule) %}select 1 from {{ model }} where not({{ column_name }} {{ rule }}){% endtest %}
{% test filled(model, column_name) %}
with trimmed as (select trim({{ column_name }}) as {{ column_name }} from {{ model }}),
     empty as (select * from trimmed where {{ column_name }} = '')  -- a comment
select * from empty
{% endtest %}
{% test distinct_rows(model, column_name) %}
with repeated as (select {{ column_name }} from {{ model }} group by {{ column_name }} having count(*) > 1)
select * from repeated
{% endtest %}
SQL

# The run gives each test the status and the count that its own file gives. They are left in ../alone.
ends_as_alone() {
  delsert compile --quiet "$@" || fail "the compile failed"
  for file in $(find target/postgres/models -path '*.yml/*.sql'); do
    printf '\\warn @%s\n\\i %s\n' "$(basename "$file" .sql)" "$file"
  done | psql -Xq 2>&1 | awk '
    function report() { if (name) print name, status }
    /^@/ { report(); name = substr($0, 2); status = "pass 0" }
    /ERROR: / { status = /failures = [-0-9]/ ? "fail " $NF : "error" }
    /WARNING: .*failures = / { status = "warn " $NF }
    END { report() }' | sort >../alone

  sql 'drop schema if exists public_delsert cascade' 2>/dev/null
  model installs_the_record 'select 1 as id'
  try --keep-going "$@"
  sql "select concat_ws(' ', name, status, failures) from public_delsert.runs where resource_type = 'test'" |
    sort >../together
  diff ../alone ../together || fail "a screen changed how a test ends"
}

# ended STATUS COUNT: so many tests ended in that way.
ended() { [ "$(grep -c " $1" ../alone)" = "$2" ] || fail "expected $2 of $1: $(cat ../alone)"; }
