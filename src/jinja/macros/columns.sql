The macros that describe and compare the columns of relations and queries.

{% macro default__get_empty_subquery_sql(select_sql, select_sql_header=none) -%}
{{ select_sql_header or '' }}
select * from (
{{ select_sql }}
) as __dbt_sbq where false limit 0
{%- endmacro %}

{% macro default__get_empty_schema_sql(columns) -%}
  select {% for column in columns.values() -%}
    {%- if not column.get('data_type') -%}
      {{ exceptions.raise_compiler_error('the column `' ~ column['name'] ~ '` has no `data_type`') }}
    {%- endif -%}
    {%- set name = adapter.quote(column['name']) if column.get('quote') else column['name'] -%}
    {{ dbt.cast('null', column['data_type']) }} as {{ name }}{{ ', ' if not loop.last }}
  {%- endfor %}
{%- endmacro %}

{% macro get_column_schema_from_query(select_sql, select_sql_header=none) %}
  {% if select_sql_header %}{% do dbt.run_query(select_sql_header) %}{% endif %}
  {{ return(adapter.get_column_schema_from_query(select_sql)) }}
{% endmacro %}

{% macro get_list_of_column_names(columns) %}{{ return(columns | map(attribute='name') | list) }}{% endmacro %}

{% macro diff_columns(source_columns, target_columns) %}
  {{ return(source_columns | rejectattr('name', 'in', get_list_of_column_names(target_columns)) | list) }}
{% endmacro %}

{% macro default__diff_column_data_types(source_columns, target_columns) %}
  {% set changes = [] %}
  {% for new in source_columns %}
    {% for old in target_columns if old.name == new.name %}
      {% if old.data_type != new.data_type and not new.can_expand_to(old) %}
        {% do changes.append({'column_name': old.name, 'new_type': new.data_type}) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(changes) }}
{% endmacro %}

{% macro default__get_merge_update_columns(merge_update_columns, merge_exclude_columns, dest_columns) %}
  {% if merge_update_columns and merge_exclude_columns %}
    {{ exceptions.raise_compiler_error('`merge_update_columns` and `merge_exclude_columns` exclude each other') }}
  {% endif %}
  {% set spared = (merge_exclude_columns or []) | map('lower') | list %}
  {% set updated = [] %}
  {% for column in dest_columns if column.name | lower not in spared %}
    {% do updated.append(column.quoted) %}
  {% endfor %}
  {{ return(merge_update_columns or updated) }}
{% endmacro %}

{% macro get_seed_column_quoted_csv(model, column_names) -%}
  {%- for name in column_names -%}
    {{ adapter.quote_seed_column(name, model['config'].get('quote_columns')) }}{{ ', ' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}
