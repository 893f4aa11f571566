# The macros of docs/dbt_constraints.sql make each constraint once, under dbt_constraints' names. What they made does not
# keep a table from being rebuilt with fewer rows.
cp "$CHECK_DIR/../../../docs/dbt_constraints.sql" macros/
echo 'on-run-end: "{{ constrain() if execute }}"' >>dbt_project.yml
long=a_column_whose_name_leaves_no_room_for_the_name_of_its_table
cat >macros/constrain.sql <<SQL
{% macro constrain() %}
  {% set parents = this.incorporate(path={'identifier': 'parents'}) %}
  {% set children = this.incorporate(path={'identifier': 'children'}) %}
  {% do postgres__create_primary_key(parents, ['id', 'part'], true, false, undefined, {}, '') %}
  {% do postgres__create_unique_key(parents, ['PART', 'id'], true, false, 'same_key', {}, '') %}
  {% do postgres__create_unique_key(parents, ['id || part'], true, false, undefined, {}, '') %}
  {% do postgres__create_unique_key(parents, ['$long'], true, true, undefined, {}, '') %}
  {% set first = adapter.get_columns_in_relation(children)[0].name %}
  {% do postgres__create_not_null(children, [first], true, false, {}, '') %}
  {% do postgres__create_foreign_key(parents, ['id', 'part'], children, ['id', 'part'], true, false, 'my fk', {}, '') %}
  {% do postgres__create_foreign_key(children, ['id'], parents, ['id'], true, false, 'no_key', {}, '') %}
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
    {% do postgres__create_unique_key(table, [result.node.column_name], true, false, undefined, {}, '') %}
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
