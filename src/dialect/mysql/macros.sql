{% macro mysql__type_string() %}{{ return('CHAR') }}{% endmacro %}
{% macro mysql__type_timestamp() %}{{ return('DATETIME(6)') }}{% endmacro %}
{% macro mysql__type_float() %}{{ return('DOUBLE') }}{% endmacro %}
{% macro mysql__type_numeric() %}{{ return('DECIMAL(28,6)') }}{% endmacro %}
{% macro mysql__type_bigint() %}{{ return('SIGNED') }}{% endmacro %}
{% macro mysql__type_int() %}{{ return('SIGNED') }}{% endmacro %}
{% macro mysql__type_boolean() %}{{ return('UNSIGNED') }}{% endmacro %}

CAST takes only a few types of its own. The compiler turns :: into one of them.
{% macro mysql__cast(field, type) -%}
  {%- if (type | upper).split('(')[0] in ['CHAR', 'SIGNED', 'UNSIGNED', 'BINARY', 'JSON', 'TIME'] -%}
    cast({{ field }} as {{ type }})
  {%- else -%}
    ({{ field }})::{{ type }}
  {%- endif -%}
{%- endmacro %}

{% macro mysql__current_timestamp() %}now(6){% endmacro %}
{% macro mysql__current_timestamp_backcompat() %}now(6){% endmacro %}
{% macro mysql__current_timestamp_in_utc_backcompat() %}utc_timestamp(6){% endmacro %}
{% macro mysql__null_safe_equals(expr1, expr2) %}({{ expr1 }} <=> {{ expr2 }}){% endmacro %}
{% macro mysql__concat(fields) %}concat({{ fields | join(', ') }}){% endmacro %}
{% macro mysql__length(expression) %}char_length({{ expression }}){% endmacro %}
{% macro mysql__bool_or(expression) %}max({{ expression }}){% endmacro %}

{% macro mysql__escape_single_quotes(expression) -%}
  {{ expression | replace('\\', '\\\\') | replace("'", "''") }}
{%- endmacro %}

MySQL 9.6 has no md5 unless a component is installed, and a version's id only has to be stable.
{% macro mysql__snapshot_hash_arguments(args) -%}
  left(sha2(concat_ws('|'{% for arg in args %}, coalesce(cast({{ arg }} as char), ''){% endfor %}), 256), 32)
{%- endmacro %}

{% macro mysql__split_part(string_text, delimiter_text, part_number) -%}
  if(abs({{ part_number }}) > 1 + (char_length({{ string_text }})
       - char_length(replace({{ string_text }}, {{ delimiter_text }}, ''))) / char_length({{ delimiter_text }}), '',
     substring_index(substring_index({{ string_text }}, {{ delimiter_text }}, {{ part_number }}),
       {{ delimiter_text }}, -sign({{ part_number }})))
{%- endmacro %}

{% macro mysql__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) -%}
  {{ lacks('listagg with a limit') if limit_num -}}
  group_concat({{ measure }} {{ order_by_clause or '' }} separator {{ delimiter_text }})
{%- endmacro %}

{% macro mysql__array_construct(inputs=[], data_type='integer') %}json_array({{ inputs | join(', ') }}){% endmacro %}
{% macro mysql__array_append(array, new_element) %}json_array_append({{ array }}, '$', {{ new_element }}){% endmacro %}
{% macro mysql__array_concat(array_1, array_2) %}json_merge_preserve({{ array_1 }}, {{ array_2 }}){% endmacro %}

{% macro mysql__dateadd(datepart, interval, from_date_or_timestamp) -%}
  timestampadd({{ datepart }}, {{ interval }}, cast({{ from_date_or_timestamp }} as datetime(6)))
{%- endmacro %}

1 January 1001 was a Thursday, so weeks count from the Monday after it.
{% macro mysql__date_trunc(datepart, date) -%}
  {%- set origin = "timestamp '1001-01-05 00:00:00'" if datepart == 'week' else "timestamp '1001-01-01 00:00:00'" -%}
  timestampadd({{ datepart }}, timestampdiff({{ datepart }}, {{ origin }}, {{ date }}), {{ origin }})
{%- endmacro %}

Counts the boundaries crossed. Weeks start on Sunday.
{% macro mysql__datediff(first_date, second_date, datepart) -%}
  {%- set origin = "timestamp '1001-01-04 00:00:00'" if datepart == 'week' else "timestamp '1001-01-01 00:00:00'" -%}
  (timestampdiff({{ datepart }}, {{ origin }}, {{ second_date }})
    - timestampdiff({{ datepart }}, {{ origin }}, {{ first_date }}))
{%- endmacro %}

Recursion stops at 1,000 steps, silently on MariaDB, so the numbers come from their digits.
{% macro mysql__generate_series(upper_bound) -%}
{%- set digits -%}
  (select 0 as digit{% for digit in range(1, 10) %} union all select {{ digit }}{% endfor %})
{%- endset -%}
select generated_number from (
  select 1{% for place in range(6) %} + {{ 10 ** place }} * d{{ place }}.digit{% endfor %} as generated_number
  from {% for place in range(6) -%}
    (select digit from {{ digits }} as digits where digit * {{ 10 ** place }} < {{ upper_bound }}) as d{{ place }}
    {{- ',\n       ' if not loop.last }}
  {%- endfor %}
) as numbers
{#- A subquery of two rows is an error, which is better than a series cut short. #}
where generated_number <= {{ upper_bound }}
  and (select 1 union all select 1 from dual where {{ upper_bound }} > 1000000)
{%- endmacro %}

{% macro mysql__information_schema_name(database) %}information_schema{% endmacro %}

TRUNCATE would commit, and so leave the table empty if the rest of the script failed.
{% macro mysql__truncate_relation(relation) %}{% do dbt.run_query('delete from ' ~ relation.render()) %}{% endmacro %}

A new name without its schema would move the table to the session's own.
{% macro mysql__rename_relation(from_relation, to_relation) -%}
  {%- set renamed = to_relation.replace_path(schema=to_relation.schema or from_relation.schema) -%}
  {%- do dbt.run_query('rename table %s to %s' % (from_relation.render(), renamed.render())) -%}
{%- endmacro %}

{% macro mysql__drop_schema(relation) -%}
  {%- do dbt.run_query('drop schema if exists ' ~ relation.without_identifier()) -%}
{%- endmacro %}

A temporary table is in a schema like any other.
{% macro mysql__delsert_new_table(temporary, relation) -%}
  {{ 'temporary ' if temporary }}table {{ relation.render() }}
{%- endmacro %}
{% macro mysql__make_temp_relation(base_relation, suffix='__dbt_tmp') -%}
  {{ return(dbt.make_intermediate_relation(base_relation, suffix)) }}
{%- endmacro %}
