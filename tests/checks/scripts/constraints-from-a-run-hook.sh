# The macros of docs/dbt_constraints.sql make each constraint once, under dbt_constraints' names. What they made does not
# keep a table from being rebuilt with fewer rows.
cp "$CHECK_DIR/../../../docs/dbt_constraints.sql" macros/
echo 'on-run-end: "{{ constrain() if execute }}"' >>dbt_project.yml
long=a_column_whose_name_leaves_no_room_for_the_name_of_its_table
cat >macros/constrain.sql <<SQL
{% macro constrain() %}
  {% set parents, children = [this.incorporate(path={'identifier': 'parents'}), this.incorporate(path={'identifier': 'children'})] %}
  {% do postgres__create_primary_key(parents, ['id', 'part'], true, false, undefined, {}, '') %}
  {% do postgres__create_unique_key(parents, ['PART', 'id'], true, false, 'same_key', {}, '') %}
  {% do postgres__create_unique_key(parents, ['id || part'], true, false, undefined, {}, '') %}
  {% do postgres__create_unique_key(parents, ['$long'], true, true, undefined, {}, '') %}
  {% do postgres__create_not_null(children, ['id'], true, false, {}, '') %}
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
