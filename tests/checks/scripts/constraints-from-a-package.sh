# With dbt_constraints installed, delsert's versions of its macros make each constraint once, under the package's names.
# What they made does not keep a table from being rebuilt with fewer rows. The package here is a stand-in.
package=dbt_packages/dbt_constraints
mkdir -p $package/macros
echo 'packages: [{package: Snowflake-Labs/dbt_constraints, version: 1.0.9}]' >packages.yml
echo 'name: dbt_constraints' >$package/dbt_project.yml
declare_macro() {
  echo "{% macro $1($2) %}{{ return(adapter.dispatch('$1', 'dbt_constraints')($2)) }}{% endmacro %}
    {% macro postgres__$1($2) %}{{ exceptions.raise_compiler_error('the stand-in ran') }}{% endmacro %}" \
    >$package/macros/$1.sql
}
columns='table_relation, column_names, verify_permissions, quote_columns'
declare_macro create_primary_key "$columns, constraint_name, lookup_cache, rely_clause"
declare_macro create_unique_key "$columns, constraint_name, lookup_cache, rely_clause"
declare_macro create_not_null "$columns, lookup_cache, rely_clause"
declare_macro create_foreign_key "pk_table_relation, pk_column_names, fk_table_relation, fk_column_names,
  verify_permissions, quote_columns, constraint_name, lookup_cache, rely_clause"
echo "{% macro sanitize_constraint_name(name) %}{{ return(name.upper().replace(' ', '_')) }}{% endmacro %}" \
  >$package/macros/names.sql

# The project's macros may have the names of delsert's helpers.
echo "{% macro add_key() %}{% endmacro %} {% macro literal() %}{% endmacro %}" >macros/namesakes.sql
echo 'on-run-end: "{{ constrain() if execute }}"' >>dbt_project.yml
long=a_column_whose_name_leaves_no_room_for_the_name_of_its_table
cat >macros/constrain.sql <<SQL
{% macro constrain() %}
  {% set parents = this.incorporate(path={'identifier': 'parents'}) %}
  {% set children = this.incorporate(path={'identifier': 'children'}) %}
  {% do dbt_constraints.create_primary_key(parents, ['id', 'part'], true, false, undefined, {}, '') %}
  {% do dbt_constraints.create_unique_key(parents, ['PART', 'id'], true, false, 'same_key', {}, '') %}
  {% do dbt_constraints.create_unique_key(parents, ['id || part'], true, false, undefined, {}, '') %}
  {% do dbt_constraints.create_unique_key(parents, ['$long'], true, true, undefined, {}, '') %}
  {% do dbt_constraints.create_unique_key(parents, ['\$constraint\$'], true, false, undefined, {}, '') %}
  {% do dbt_constraints.create_unique_key(this.incorporate(path={'identifier': 'gone'}), ['id'], true, false) %}
  {% set first = adapter.get_columns_in_relation(children)[0].name %}
  {% do dbt_constraints.create_not_null(children, [first], true, false, {}, '') %}
  {% do dbt_constraints.create_foreign_key(parents, ['id', 'part'], children, ['id', 'part'], true, false, 'my fk', {}, '') %}
  {% do dbt_constraints.create_foreign_key(children, ['id'], parents, ['id'], true, false, 'no_key', {}, '') %}
{% endmacro %}
SQL
model parents "{{ config(materialized='table') }}
  select id, 1 as part, id as $long from generate_series(1, {{ var('rows') }}) as id"
model children "{{ config(materialized='table') }} select id, part from {{ ref('parents') }}"

digest=$(printf 'PARENTS_%s_UK' "${long^^}" | md5sum | cut -d' ' -f1)
for rows in 3 2; do
  build --vars "{rows: $rows}"
  expect "select conname from pg_constraint where connamespace = 'public'::regnamespace and contype <> 'n' order by 1" \
    "my_fk parents_id_part_pk uk_$digest"
  expect "select attname from pg_attribute where attrelid = 'children'::regclass and attnum > 0 and attnotnull" id
  expect 'select count(*) from children' $rows
done

# A loop that tests each result may set a node's field to what it was, and go on to use it.
cat >macros/constrain.sql <<'SQL'
{% macro constrain() %}
  {% for result in results if result.node.resource_type == 'test' and result.failures == 0 %}
    {% set node = graph.nodes[result.node.attached_node] %}
    {% do node.update({'alias': node.alias}) %}
    {% set table = adapter.get_relation(node.database, node.schema, node.alias) %}
    {% do dbt_constraints.create_unique_key(table, [result.node.column_name], true, false, undefined, {}, '') %}
  {% endfor %}
{% endmacro %}
SQL
model wide "{{ config(materialized='table') }} select a, a as b, a as c, a as d, a as e, 1 as f from generate_series(1, 2) a"
echo 'models: [{name: wide, columns: [' >models/tests.yml
for column in a b c d e f; do echo "  {name: $column, tests: [{unique: {config: {severity: warn}}}]}," >>models/tests.yml; done
echo ']}]' >>models/tests.yml
build -s wide --vars '{rows: 1}'
expect "select conname from pg_constraint where conrelid = 'wide'::regclass order by 1" \
  'wide_a_uk wide_b_uk wide_c_uk wide_d_uk wide_e_uk'

refused() { ! delsert compile --vars '{rows: 1}' >../said 2>&1 || fail "it compiled"; says "$@"; }
model asks "{{ alter_table_if() }}"
refused alter_table_if
lacks 'built in'
rm models/asks.sql

# The project's own version comes first, and so does that of a package earlier in the search order.
own_version() {
  echo "{% macro default__create_unique_key() %}{{ exceptions.raise_compiler_error('$1 ran') }}{{ varargs }}{% endmacro %}"
}
echo "{% macro constrain() %}{% do dbt_constraints.create_unique_key(this, ['a']) %}{% endmacro %}" >macros/constrain.sql
own_version shop >macros/own.sql
refused 'shop ran'
rm macros/own.sql

mkdir -p dbt_packages/shim/macros
echo 'name: shim' >dbt_packages/shim/dbt_project.yml
own_version shim >dbt_packages/shim/macros/own.sql
echo 'dispatch: [{macro_namespace: dbt_constraints, search_order: [shim, dbt_constraints]}]' >>dbt_project.yml
refused 'shim ran'
sed -i 's/\[shim, dbt_constraints\]/[shop, dbt_constraints, shim]/' dbt_project.yml
build -s wide --vars '{rows: 1}'

# An override that only the package's own macros would call is not passed over.
echo "{% macro postgres__have_ownership_priv() %}{% endmacro %}" >macros/own.sql
refused 'would not call .postgres__have_ownership_priv' macros/own.sql
rm macros/own.sql

# A project's own version does not check the columns in SQL, so the package has to look them up.
declare_macro lookup_table_columns 'table_relation, lookup_cache'
echo "{% macro default__lookup_table_columns(a, b) %}{{ exceptions.raise_compiler_error('looked up') }}{% endmacro %}" \
  >$package/macros/lookup.sql
sed -i 's/{% do/{% do dbt_constraints.lookup_table_columns(this, {}) %}&/' macros/constrain.sql
build -s wide --vars '{rows: 1}'
own_version shop | sed s/default__/postgres__/ >macros/own.sql
refused 'looked up'
rm macros/own.sql

# Another version of the package is refused.
declare_macro create_unique_key "$columns"
refused 'this version of the package .dbt_constraints. is not supported' 'install version 1.0'
