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

{% macro postgres__generate_series(upper_bound) -%}
select generated_number from generate_series(1, ({{ upper_bound }})::integer) as generated_number
{%- endmacro %}
