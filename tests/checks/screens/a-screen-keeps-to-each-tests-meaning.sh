# None of these tests passes, though a careless screen would say so.
. "$CHECK_DIR/screens.bash"
sql "create table t (id int not null unique, \"user\" int unique, shape box); insert into t values (1, 1, '0,0,1,1'), (2, 2, null)"
cat >>macros/tests.sql <<'SQL'
{% macro default__test_not_null(model, column_name) %}select * from {{ model }} where {{ column_name }} = 1{% endmacro %}
{% test largest(model, column_name) %}select max({{ column_name }}) from {{ model }} where false{% endtest %}
{% test misspelt(model, column_name) %}select nothing from {{ model }} where {{ column_name }} is null{% endtest %}
SQL
tested t "$(on not_null id)" "$(on largest id)" "$(on misspelt id)" "$(on unique user)" \
  "$(on accepted_values shape "values: ['0,0,1,1']")" "$(on unique id '' 'where: 1 / (id - 1) > 0')" \
  "$(on unique id '' 'error_if: "< 1"')" "$(on unique id '' 'fail_calc: sum(n_records)')"
ends_as_alone
ended pass 0

# A test that passes still empties the table of its failures.
sql 'create table u as select 1 as id union all select 1'
tested u '{unique: {name: stored, arguments: {column_name: id}, config: {store_failures: true}}}' "$(on holds id "rule: '> 0'")"
try -s source:raw.u && fail "the run succeeded"
expect 'select count(*) from public_dbt_test__audit.stored' 1
sql 'truncate u'
build -s source:raw.u
expect 'select count(*) from public_dbt_test__audit.stored' 0
