{% macro trino__type_string() %}{{ return('VARCHAR') }}{% endmacro %}
{% macro trino__type_timestamp() %}{{ return('TIMESTAMP(6)') }}{% endmacro %}
{% macro trino__type_float() %}{{ return('DOUBLE') }}{% endmacro %}
{% macro trino__type_numeric() %}{{ return('DECIMAL(28,6)') }}{% endmacro %}
{% macro trino__type_int() %}{{ return('INTEGER') }}{% endmacro %}

{% macro trino__safe_cast(field, type) %}try_cast({{ field }} as {{ type }}){% endmacro %}
{% macro trino__current_timestamp() %}current_timestamp(6){% endmacro %}
{% macro trino__hash(field) %}lower(to_hex(md5(to_utf8(cast({{ field }} as varchar))))){% endmacro %}
{% macro trino__any_value(expression) %}arbitrary({{ expression }}){% endmacro %}

{% macro trino__right(string_text, length_expression) -%}
  reverse(substr(reverse({{ string_text }}), 1, {{ length_expression }}))
{%- endmacro %}

{% macro trino__split_part(string_text, delimiter_text, part_number) -%}
  if({{ string_text }} is not null,
     coalesce(element_at(split({{ string_text }}, {{ delimiter_text }}), {{ part_number }}), ''))
{%- endmacro %}

{% macro trino__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) -%}
  {%- set items = 'array_agg(' ~ measure ~ ' ' ~ (order_by_clause or '') ~ ')' -%}
  array_join({{ 'slice(%s, 1, %s)' % (items, limit_num) if limit_num else items }}, {{ delimiter_text }})
{%- endmacro %}

{% macro trino__array_construct(inputs=[], data_type='integer') -%}
  {{ 'array[' ~ inputs | join(', ') ~ ']' if inputs else 'cast(array[] as array(' ~ (data_type or 'integer') ~ '))' }}
{%- endmacro %}
{% macro trino__array_append(array, new_element) %}({{ array }} || {{ new_element }}){% endmacro %}
{% macro trino__array_concat(array_1, array_2) %}concat({{ array_1 }}, {{ array_2 }}){% endmacro %}

{% macro trino__dateadd(datepart, interval, from_date_or_timestamp) -%}
  date_add('{{ datepart }}', {{ interval }}, cast({{ from_date_or_timestamp }} as timestamp(6)))
{%- endmacro %}

{% macro trino__date_trunc(datepart, date) -%}
  date_trunc('{{ datepart }}', cast({{ date }} as timestamp(6)))
{%- endmacro %}

Weeks start on Sunday, a day before Trino's.
{% macro trino__datediff(first_date, second_date, datepart) -%}
  {%- if datepart == 'week' -%}
    {{ default__datediff(dateadd('day', 1, first_date), dateadd('day', 1, second_date), datepart) }}
  {%- else -%}
    {{ default__datediff(first_date, second_date, datepart) }}
  {%- endif -%}
{%- endmacro %}

A sequence holds at most 10,000 numbers.
{% macro trino__generate_series(upper_bound) -%}
select high * 10000 + low as generated_number
from (select {{ upper_bound }} as bound) as bounds
cross join unnest(sequence(0, greatest(bound, 0) / 10000)) as highs (high)
cross join unnest(sequence(1, 10000)) as lows (low)
where high * 10000 + low <= bound
{%- endmacro %}

{% macro trino__date_spine(datepart, start_date, end_date) -%}
  {{ default__date_spine(datepart, start_date, 'cast(' ~ end_date ~ ' as timestamp(6))') }}
{%- endmacro %}

Some connectors have no TRUNCATE, such as Iceberg's in Trino 434.
{% macro trino__truncate_relation(relation) %}{% do dbt.run_query('delete from ' ~ relation.render()) %}{% endmacro %}

{% macro trino__rename_relation(from_relation, to_relation) -%}
  {%- set kind = delsert_kind_in_sql(from_relation) -%}
  {%- do dbt.run_query('alter %s %s rename to %s' % (kind, from_relation.render(), to_relation.render())) -%}
{%- endmacro %}

{% macro trino__delsert_schemas_sql(database, only) -%}
  select schema_name from {{ adapter.quote(database) ~ '.' if database }}information_schema.schemata
  {%- if only is not none %} where schema_name = {{ delsert_literal(only | lower) }}{% endif %}
{%- endmacro %}

There are no temporary tables, so one is an ordinary table beside the model.
{% macro trino__delsert_new_table(temporary, relation) -%}
  {%- if config.get('properties') -%}
    {{ exceptions.raise_compiler_error('`create_table_as` cannot apply the `properties` of this model') }}
  {%- endif -%}
  table {{ relation.render() }}
{%- endmacro %}
{% macro trino__make_temp_relation(base_relation, suffix='__dbt_tmp') -%}
  {{ return(dbt.make_intermediate_relation(base_relation, suffix)) }}
{%- endmacro %}

{% macro trino__create_view_as(relation, sql) -%}
  create or replace view {{ relation.render() }}
security {{ 'invoker' if config.get('view_security') == 'invoker' else 'definer' }} as
{{ sql }}
;
{%- endmacro %}
