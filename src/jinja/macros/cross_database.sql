dbt's cross-database macros, in standard SQL. Each dialect's macros.sql holds the ones that differ.

{% macro default__type_string() %}{{ return('TEXT') }}{% endmacro %}
{% macro default__type_string_for_cast() %}{{ return(type_string()) }}{% endmacro %}
{% macro default__type_timestamp() %}{{ return('TIMESTAMP') }}{% endmacro %}
{% macro default__type_float() %}{{ return('FLOAT') }}{% endmacro %}
{% macro default__type_numeric() %}{{ return('numeric(28,6)') }}{% endmacro %}
{% macro default__type_bigint() %}{{ return('bigint') }}{% endmacro %}
{% macro default__type_int() %}{{ return('INT') }}{% endmacro %}
{% macro default__type_boolean() %}{{ return('BOOLEAN') }}{% endmacro %}

{% macro default__cast(field, type) %}cast({{ field }} as {{ type }}){% endmacro %}
{% macro default__safe_cast(field, type) %}{{ cast(field, type) }}{% endmacro %}
{% macro default__cast_bool_to_text(field) -%}
  case when {{ field }} then 'true' when not ({{ field }}) then 'false' end
{%- endmacro %}
{% macro default__equals(expr1, expr2) -%}
  {%- if adapter.behavior.enable_truthy_nulls_equals_macro -%}
    {{ dbt.null_safe_equals(expr1, expr2) }}
  {%- else -%}
    ({{ expr1 }} = {{ expr2 }})
  {%- endif -%}
{%- endmacro %}
{% macro default__null_safe_equals(expr1, expr2) %}({{ expr1 }} is not distinct from {{ expr2 }}){% endmacro %}

{% macro default__concat(fields) %}{{ fields | join(' || ') }}{% endmacro %}
{% macro default__hash(field) %}md5({{ cast(field, type_string_for_cast()) }}){% endmacro %}
{% macro default__length(expression) %}length({{ expression }}){% endmacro %}
{% macro default__position(substring_text, string_text) -%}
  position({{ substring_text }} in {{ string_text }})
{%- endmacro %}
{% macro default__replace(field, old_chars, new_chars) -%}
  replace({{ field }}, {{ old_chars }}, {{ new_chars }})
{%- endmacro %}
{% macro default__right(string_text, length_expression) -%}
  right({{ string_text }}, {{ length_expression }})
{%- endmacro %}
{% macro default__split_part(string_text, delimiter_text, part_number) -%}
  split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }})
{%- endmacro %}
{% macro default__string_literal(value) %}'{{ value }}'{% endmacro %}
{% macro default__escape_single_quotes(expression) %}{{ expression | replace("'", "''") }}{% endmacro %}

{% macro default__except() %}except{% endmacro %}
{% macro default__intersect() %}intersect{% endmacro %}
{% macro default__any_value(expression) %}min({{ expression }}){% endmacro %}
{% macro default__bool_or(expression) %}bool_or({{ expression }}){% endmacro %}
{% macro default__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) -%}
  {%- if limit_num -%}
    array_to_string((array_agg({{ measure }} {{ order_by_clause or '' }}))[1:{{ limit_num }}], {{ delimiter_text }})
  {%- else -%}
    string_agg({{ measure }}, {{ delimiter_text }} {{ order_by_clause or '' }})
  {%- endif -%}
{%- endmacro %}

{% macro default__array_construct(inputs=[], data_type='integer') -%}
  {{ 'array[' ~ inputs | join(', ') ~ ']' if inputs else cast('array[]', (data_type or 'integer') ~ '[]') }}
{%- endmacro %}
{% macro default__array_append(array, new_element) %}array_append({{ array }}, {{ new_element }}){% endmacro %}
{% macro default__array_concat(array_1, array_2) %}array_cat({{ array_1 }}, {{ array_2 }}){% endmacro %}

{% macro default__current_timestamp() %}current_timestamp{% endmacro %}
{% macro default__current_timestamp_backcompat() %}{{ cast('current_timestamp', 'timestamp') }}{% endmacro %}
{% macro default__current_timestamp_in_utc_backcompat() -%}
  {{ cast("current_timestamp at time zone 'utc'", 'timestamp') }}
{%- endmacro %}
{% macro default__date(year, month, day) -%}
  {{ cast("'%04d-%02d-%02d'" % (year | int, month | int, day | int), 'date') }}
{%- endmacro %}
{% macro default__date_trunc(datepart, date) %}date_trunc('{{ datepart }}', {{ date }}){% endmacro %}

{% macro default__dateadd(datepart, interval, from_date_or_timestamp) -%}
  {%- set step = "3 month" if datepart == "quarter" else "1 " ~ datepart -%}
  {{ from_date_or_timestamp }} + ((interval '{{ step }}') * ({{ interval }}))
{%- endmacro %}

{% macro default__datediff(first_date, second_date, datepart) -%}
  date_diff('{{ datepart }}', {{ date_trunc(datepart, first_date) }}, {{ date_trunc(datepart, second_date) }})
{%- endmacro %}

{% macro default__last_day(date, datepart) -%}
  {{ cast(dateadd('day', -1, dateadd(datepart, 1, date_trunc(datepart, date))), 'date') }}
{%- endmacro %}
{% macro default_last_day(date, datepart) %}{{ default__last_day(date, datepart) }}{% endmacro %}

{% macro default__get_intervals_between(start_date, end_date, datepart) %}
  {% if not execute %}{{ return(1) }}{% endif %}
  {{ return(run_query('select ' ~ datediff(start_date, end_date, datepart)).columns[0].values()[0]) }}
{% endmacro %}

{% macro default__get_powers_of_two(upper_bound) %}
  {% for power in range(1, 100) if upper_bound <= 2 ** power %}{{ return(power) }}{% endfor %}
{% endmacro %}

The whole numbers from 1 to upper_bound, which may be any SQL expression.
{% macro default__generate_series(upper_bound) -%}
with recursive numbers (generated_number) as (
  select 1 where {{ upper_bound }} >= 1
  union all
  select generated_number + 1 from numbers where generated_number < {{ upper_bound }}
)
select generated_number from numbers
{%- endmacro %}

The database works out the length each time that the query runs.
{% macro default__date_spine(datepart, start_date, end_date) -%}
select * from (
  select ({{ dateadd(datepart, 'generated_number - 1', start_date) }}) as date_{{ datepart }}
  from ({{ dbt.generate_series(datediff(start_date, end_date, datepart)) }}) as steps
) as periods
where date_{{ datepart }} <= {{ end_date }}
{%- endmacro %}

{% macro lacks(feature) -%}
  {{ exceptions.raise_compiler_error('`' ~ feature ~ '` has no equivalent on ' ~ target.type) }}
{%- endmacro %}
