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

A time keeps its type, and so its zone. Adding to a bare text needs the cast that `+` cannot choose.
{% macro duckdb__dateadd(datepart, interval, from_date_or_timestamp) -%}
  {%- set is_text = modules.re.fullmatch("'[^']*'", from_date_or_timestamp | trim) -%}
  (({{ from_date_or_timestamp }}){{ '::timestamp' if is_text }} + interval ({{ interval }}) {{ datepart }})
{%- endmacro %}

Past the last part this is NULL, as under dbt-duckdb, where the function of that name gives ''.
{% macro duckdb__split_part(string_text, delimiter_text, part_number) -%}
  list_extract(string_split({{ string_text }}, {{ delimiter_text }}), {{ part_number }})
{%- endmacro %}

{% macro duckdb__generate_series(upper_bound) -%}
select unnest(generate_series(1, ({{ upper_bound }})::bigint)) as generated_number
{%- endmacro %}

Makes the view of each external model that the run reads and does not build. A database in memory starts without them.
{% macro register_upstream_external_models() -%}
  {%- if execute -%}
    {%- for sql in delsert_external_views -%}{% do run_query(sql) %}{%- endfor -%}
  {%- endif -%}
{%- endmacro %}

{% macro duckdb__delsert_schemas_sql(database, only) -%}
  select schema_name from system.information_schema.schemata
  where lower(catalog_name) = lower({{ delsert_literal(database) if database else 'current_database()' }})
  {%- if only is not none %} and lower(schema_name) = lower({{ delsert_literal(only) }}){% endif %}
{%- endmacro %}
