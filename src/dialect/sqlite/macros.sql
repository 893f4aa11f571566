{% macro sqlite__type_timestamp() %}{{ return('TEXT') }}{% endmacro %}
{% macro sqlite__type_boolean() %}{{ return('INTEGER') }}{% endmacro %}
{% macro sqlite__current_timestamp_backcompat() %}current_timestamp{% endmacro %}
{% macro sqlite__current_timestamp_in_utc_backcompat() %}current_timestamp{% endmacro %}
{% macro sqlite__snapshot_get_time() %}strftime('%Y-%m-%d %H:%M:%f', 'now'){% endmacro %}

The compiler turns :: into a form that is right for the type, which CAST is not.
{% macro sqlite__cast(field, type) %}({{ field }})::{{ type }}{% endmacro %}
{% macro sqlite__null_safe_equals(expr1, expr2) %}({{ expr1 }} is {{ expr2 }}){% endmacro %}
{% macro sqlite__position(substring_text, string_text) %}instr({{ string_text }}, {{ substring_text }}){% endmacro %}
{% macro sqlite__bool_or(expression) %}max({{ expression }}){% endmacro %}

{% macro sqlite__right(string_text, length_expression) -%}
  substr({{ string_text }}, -({{ length_expression }}), {{ length_expression }})
{%- endmacro %}

{% macro sqlite__split_part(string_text, delimiter_text, part_number) -%}
  {%- set delimiter = 'substr(json_quote(%s), 2, length(json_quote(%s)) - 2)' % (delimiter_text, delimiter_text) -%}
  {%- set parts = "'[' || replace(json_quote(%s), %s, '\",\"') || ']'" % (string_text, delimiter) -%}
  iif({{ string_text }} is null, null, coalesce(json_extract({{ parts }},
    '$[' || iif({{ part_number }} < 0, '#' || ({{ part_number }}), {{ part_number }} - 1) || ']'), ''))
{%- endmacro %}

{% macro sqlite__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) -%}
  {{ lacks('listagg with a limit') if limit_num -}}
  group_concat({{ measure }}, {{ delimiter_text }} {{ order_by_clause or '' }})
{%- endmacro %}

There is no md5, so a version's id is its parts.
{% macro sqlite__hash(field) %}{{ lacks('hash') }}{% endmacro %}
{% macro sqlite__snapshot_hash_arguments(args) -%}
  {%- for arg in args %}quote({{ arg }}){{ " || '|' || " if not loop.last }}{% endfor -%}
{%- endmacro %}

{% macro sqlite__array_construct(inputs=[], data_type='integer') %}json_array({{ inputs | join(', ') }}){% endmacro %}
{% macro sqlite__array_append(array, new_element) %}json_insert({{ array }}, '$[#]', {{ new_element }}){% endmacro %}
{% macro sqlite__array_concat(array_1, array_2) %}{{ lacks('array_concat') }}{% endmacro %}

{% macro sqlite__date_trunc(datepart, date) -%}
  {%- set datepart = datepart | lower -%}
  {%- set formats = {'year': '%Y-01-01 00:00:00', 'month': '%Y-%m-01 00:00:00', 'day': '%Y-%m-%d 00:00:00',
                     'hour': '%Y-%m-%d %H:00:00', 'minute': '%Y-%m-%d %H:%M:00', 'second': '%Y-%m-%d %H:%M:%S'} -%}
  {%- if datepart == 'week' -%}
    datetime({{ date }}, 'start of day', '-6 days', 'weekday 1')
  {%- elif datepart == 'quarter' -%}
    datetime({{ date }}, 'start of month', (-((strftime('%m', {{ date }}) - 1) % 3)) || ' months')
  {%- else -%}
    strftime('{{ formats[datepart] or lacks('date_trunc to ' ~ datepart) }}', {{ date }})
  {%- endif -%}
{%- endmacro %}

SQLite would carry 31 January plus a month into March. Other engines stop at the month's last day.
{% macro sqlite__dateadd(datepart, interval, from_date_or_timestamp) -%}
  {%- set moment = from_date_or_timestamp -%}
  {%- set months = {'month': 1, 'quarter': 3, 'year': 12}[datepart | lower] -%}
  ({%- if months -%}
    min(datetime({{ moment }}, (({{ interval }}) * {{ months }}) || ' months'),
        date({{ moment }}, 'start of month', (({{ interval }}) * {{ months }} + 1) || ' months', '-1 day')
          || ' ' || time({{ moment }}))
  {%- else -%}
    {%- set lengths = {'week': 604800, 'day': 86400, 'hour': 3600, 'minute': 60, 'second': 1} -%}
    {%- set seconds = lengths[datepart | lower] or lacks('dateadd in ' ~ datepart) -%}
    {%- set whole_seconds = "iif(substr(%s, 20, 1) = '.', substr(%s, 1, 19), %s)" % (moment, moment, moment) -%}
    datetime({{ whole_seconds }},
      (({{ interval }}) * {{ seconds }}) || ' seconds')
  {%- endif %}
    || iif(substr({{ moment }}, 20, 1) = '.', substr({{ moment }}, 20), ''))
{%- endmacro %}

Counts the boundaries crossed. Weeks start on Sunday.
{% macro sqlite__datediff(first_date, second_date, datepart) -%}
  {%- set months = {'month': 1, 'quarter': 3, 'year': 12}[datepart | lower] -%}
  {%- set lengths = {'week': 604800, 'day': 86400, 'hour': 3600, 'minute': 60, 'second': 1} -%}
  {%- set seconds = months or lengths[datepart | lower] or lacks('datediff in ' ~ datepart) -%}
  ({% for moment in [second_date, first_date] -%}
    {%- if months -%}
      (strftime('%Y', {{ moment }}) * 12 + strftime('%m', {{ moment }}) - 1) / {{ months }}
    {%- else -%}
      (strftime('%s', {{ moment }}) - strftime('%s', '0001-01-07')) / {{ seconds }}
    {%- endif -%}
    {{ ' - ' if loop.first }}
  {%- endfor %})
{%- endmacro %}

{% macro sqlite__date_spine(datepart, start_date, end_date) -%}
  {{ default__date_spine(datepart, start_date, 'datetime(' ~ end_date ~ ')') }}
{%- endmacro %}

{% macro sqlite__snapshot_string_as_time(timestamp) %}'{{ timestamp }}'{% endmacro %}
{% macro sqlite__information_schema_name(database) %}{{ lacks('information_schema_name') }}{% endmacro %}
{% macro sqlite__truncate_relation(relation) %}{% do dbt.run_query('delete from ' ~ relation.render()) %}{% endmacro %}

A schema is a file, which the profile attaches.
{% macro sqlite__create_schema(relation) -%}
  {%- if relation.schema not in ['main', target.schema] and relation.schema not in target.schemas_and_paths -%}
    {{ lacks('create_schema') }}
  {%- endif -%}
{%- endmacro %}
{% macro sqlite__drop_schema(relation) %}{{ lacks('drop_schema') }}{% endmacro %}
{% macro sqlite__delsert_schemas_sql(database, only) -%}
  select name from pragma_database_list where name <> 'temp'
  {%- if only is not none %} and lower(name) = lower({{ delsert_literal(only) }}){% endif %}
{%- endmacro %}
