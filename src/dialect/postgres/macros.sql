{% macro postgres__current_timestamp() %}now(){% endmacro %}
{% macro postgres__snapshot_get_time() %}{{ current_timestamp() }}::timestamp without time zone{% endmacro %}
{% macro postgres__cast_bool_to_text(field) %}{{ cast(field, type_string()) }}{% endmacro %}

Counts the boundaries crossed. Weeks start on Sunday. Days are an integer and the rest are floats, as under dbt.
{% macro postgres__datediff(first_date, second_date, datepart) -%}
  {%- set seconds = {'hour': 3600, 'minute': 60, 'second': 1, 'millisecond': 0.001, 'microsecond': 0.000001} -%}
  {%- set per_year = {'year': 1, 'quarter': 4, 'month': 12} -%}
  {%- set counts = [] -%}
  {%- for moment in [second_date, first_date] -%}
    {%- set day = '(' ~ moment ~ ')::date' -%}
    {%- if datepart == 'day' -%}
      {%- do counts.append(day) -%}
    {%- elif datepart == 'week' -%}
      {%- do counts.append('(' ~ day ~ " - date '0001-01-07') / 7") -%}
    {%- elif datepart == 'year' -%}
      {%- do counts.append("date_part('year', " ~ day ~ ')') -%}
    {%- elif datepart in per_year -%}
      {%- set count = "(date_part('year', %s) * %d + date_part('%s', %s))" -%}
      {%- do counts.append(count % (day, per_year[datepart], datepart, day)) -%}
    {%- elif datepart in seconds -%}
      {%- do counts.append('floor(extract(epoch from (%s)::timestamp) / %s)::float8' % (moment, seconds[datepart])) -%}
    {%- else -%}
      {{ lacks('datediff in ' ~ datepart) }}
    {%- endif -%}
  {%- endfor -%}
  ({{ counts | join(' - ') }})
{%- endmacro %}

Before version 14, split_part cannot count from the end. The left() is '' past the first part, and NULL for NULL.
{% macro postgres__split_part(string_text, delimiter_text, part_number) -%}
  {%- if (part_number | string | trim).startswith('-') -%}
    {%- set parts = 'string_to_array(%s, %s)' % (string_text, delimiter_text) -%}
    coalesce(({{ parts }})[cardinality({{ parts }}) + 1 + {{ part_number }}], left({{ string_text }}, 0))
  {%- else -%}
    {{ default__split_part(string_text, delimiter_text, part_number) }}
  {%- endif -%}
{%- endmacro %}

{% macro postgres__generate_series(upper_bound) -%}
select generated_number from generate_series(1, ({{ upper_bound }})::integer) as generated_number
{%- endmacro %}

{% macro postgres__snapshot_string_as_time(timestamp) %}'{{ timestamp }}'::timestamp without time zone{% endmacro %}
{% macro postgres__information_schema_name(database) %}information_schema{% endmacro %}

{% macro postgres_escape_comment(comment) -%}
  {%- set tag = '$dbt_comment_literal_block$' -%}
  {%- if comment is not string or tag in comment -%}
    {{ exceptions.raise_compiler_error('a comment must be text, without ' ~ tag) }}
  {%- endif -%}
  {{ tag ~ comment ~ tag }}
{%- endmacro %}

A schema's name cannot start with its database.
{% macro postgres__create_schema(relation) -%}
  {{ default__create_schema(relation.include(database=false)) }}
{%- endmacro %}
{% macro postgres__drop_schema(relation) %}{{ default__drop_schema(relation.include(database=false)) }}{% endmacro %}

The information schema would leave out those in which the role has no rights.
{% macro postgres__delsert_schemas_sql(database, only) -%}
  select nspname from pg_catalog.pg_namespace
  {%- if only is not none %} where nspname = {{ delsert_literal(only) }}{% endif %}
{%- endmacro %}

{% macro postgres__delsert_new_table(temporary, relation) -%}
  {{ 'unlogged ' if config.get('unlogged') and not temporary }}{{ default__delsert_new_table(temporary, relation) }}
{%- endmacro %}

The server would cut a long name, and the suffix with it.
{% macro postgres__make_intermediate_relation(base_relation, suffix='__dbt_tmp') %}
  {% set suffix = suffix or '__dbt_tmp' %}
  {% set stem = base_relation.identifier[:base_relation.relation_max_name_length() - suffix | length] %}
  {{ return(base_relation.replace_path(identifier=stem ~ suffix)) }}
{% endmacro %}

For templates that run a MERGE of their own. The script of an incremental model does not call it.
{% macro postgres__get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) -%}
  {%- set conditions = (kwargs.get('predicates', incremental_predicates) or []) | list -%}
  {%- if not unique_key -%}
    {%- do conditions.append('false') -%}
  {%- elif unique_key is string -%}
    {%- do conditions.append(equals('DBT_INTERNAL_SOURCE.' ~ unique_key, 'DBT_INTERNAL_DEST.' ~ unique_key)) -%}
  {%- else -%}
    {%- for part in unique_key -%}
      {%- do conditions.append('DBT_INTERNAL_SOURCE.%s = DBT_INTERNAL_DEST.%s' % (part, part)) -%}
    {%- endfor -%}
  {%- endif -%}
  {%- set inserted = get_quoted_csv(get_list_of_column_names(dest_columns)) -%}
  {%- set updated = get_merge_update_columns(
        config.get('merge_update_columns'), config.get('merge_exclude_columns'), dest_columns) -%}

{{ config.get('sql_header') or '' }}
merge into {{ target }} as DBT_INTERNAL_DEST
using {{ source }} as DBT_INTERNAL_SOURCE
on ({{ conditions | join(') and (') }})
{% if unique_key -%}
when matched then update set
  {% for name in updated %}{{ name }} = DBT_INTERNAL_SOURCE.{{ name }}{{ ', ' if not loop.last }}{% endfor %}
{% endif -%}
when not matched then insert ({{ inserted }}) values ({{ inserted }})
{%- endmacro %}
