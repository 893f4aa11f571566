{% macro duckdb__current_timestamp() %}now(){% endmacro %}
{% macro duckdb__snapshot_get_time() %}now()::timestamp{% endmacro %}
{% macro duckdb__any_value(expression) %}any_value({{ expression }}){% endmacro %}

Weeks start on Sunday.
{% macro duckdb__datediff(first_date, second_date, datepart) -%}
  {%- if datepart == 'week' -%}
    ((({{ second_date }})::date - date '0001-01-07') // 7 - (({{ first_date }})::date - date '0001-01-07') // 7)
  {%- else -%}
    date_diff('{{ datepart }}', ({{ first_date }})::timestamp, ({{ second_date }})::timestamp)
  {%- endif -%}
{%- endmacro %}

{% macro duckdb__dateadd(datepart, interval, from_date_or_timestamp) -%}
  (({{ from_date_or_timestamp }})::timestamp + interval ({{ interval }}) {{ datepart }})
{%- endmacro %}

{% macro duckdb__generate_series(upper_bound) -%}
select unnest(generate_series(1, ({{ upper_bound }})::bigint)) as generated_number
{%- endmacro %}
