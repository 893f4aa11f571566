The macros that a dbt project expects to find, other than the cross-database ones.
A macro named default__x is also reachable as x and dbt.x, through dispatch.

{% macro default__generate_schema_name(custom_schema_name=none, node=none) -%}
  {{ target.schema }}{{ '_' ~ custom_schema_name | trim if custom_schema_name is not none }}
{%- endmacro %}

{% macro generate_schema_name_for_env(custom_schema_name, node) -%}
  {{ custom_schema_name | trim if custom_schema_name is not none and target.name == 'prod' else target.schema }}
{%- endmacro %}

{% macro default__generate_database_name(custom_database_name=none, node=none) -%}
  {{ target.database if custom_database_name is none else custom_database_name }}
{%- endmacro %}

{% macro default__generate_alias_name(custom_alias_name=none, node=none) -%}
  {%- if custom_alias_name -%}
    {{ custom_alias_name | trim }}
  {%- else -%}
    {{ node.name ~ ('_v' ~ node.version | replace('.', '_') if node.version) }}
  {%- endif -%}
{%- endmacro %}

{% macro make_hook_config(sql, inside_transaction) -%}
  {{ tojson({'sql': sql, 'transaction': inside_transaction}) }}
{%- endmacro %}
{% macro before_begin(sql) %}{{ make_hook_config(sql, false) }}{% endmacro %}
{% macro after_commit(sql) %}{{ make_hook_config(sql, false) }}{% endmacro %}
{% macro in_transaction(sql) %}{{ make_hook_config(sql, true) }}{% endmacro %}
{% macro set_sql_header(config) %}{{ config.set('sql_header', caller()) }}{% endmacro %}

{% macro should_full_refresh() %}
  {% set configured = config.get('full_refresh') %}
  {{ return(flags.FULL_REFRESH if configured is none else configured) }}
{% endmacro %}

{% macro should_store_failures() %}
  {% set configured = config.get('store_failures') %}
  {{ return(flags.STORE_FAILURES if configured is none else configured) }}
{% endmacro %}

{% macro statement(name=none, fetch_result=false, auto_begin=true, language='sql') -%}
  {%- if execute -%}
    {{- lacks('a statement in ' ~ language) if language != 'sql' -}}
    {%- set response, table = adapter.execute(caller()) -%}
    {%- do store_result(name, response, table) -%}
  {%- endif -%}
{%- endmacro %}

{% macro noop_statement(name=none, message=none, code=none, rows_affected=none, res=none) -%}
  {%- do caller() -%}
  {{ store_raw_result(name, message, code, rows_affected, res) if name is not none }}
{%- endmacro %}

{% macro is_core_v2() %}{{ return(false) }}{% endmacro %}
{% macro default__get_true_sql() %}TRUE{% endmacro %}

{% macro run_query(sql) %}{{ return(adapter.execute(sql)[1]) }}{% endmacro %}

{% macro load_relation(relation) %}
  {{ return(adapter.get_relation(relation.database, relation.schema, relation.identifier)) }}
{% endmacro %}
{% macro load_cached_relation(relation) %}{{ return(load_relation(relation)) }}{% endmacro %}

{% macro default__get_columns_in_relation(relation) -%}
  {{ return(adapter.get_columns_in_relation(relation)) }}
{%- endmacro %}

{% macro default__get_columns_in_query(select_sql) %}
  {% if not execute %}{{ return([]) }}{% endif %}
  {{ return(run_query('select * from (\n' ~ select_sql ~ '\n) as shape where false').column_names | list) }}
{% endmacro %}

{% macro get_quoted_csv(column_names) -%}
  {%- for name in column_names %}{{ adapter.quote(name) }}{{ ', ' if not loop.last }}{% endfor -%}
{%- endmacro %}

{% macro default__get_where_subquery(relation) %}
  {% set where = config.get('where') %}
  {{ return('(select * from ' ~ relation ~ ' where ' ~ where ~ ') dbt_subquery' if where else relation) }}
{% endmacro %}

{% macro default__test_unique(model, column_name) -%}
select {{ column_name }} as unique_field, count(*) as n_records
from {{ model }}
where {{ column_name }} is not null
group by {{ column_name }}
having count(*) > 1
{%- endmacro %}

{% macro default__test_not_null(model, column_name) -%}
select {{ '*' if should_store_failures() else column_name }}
from {{ model }}
where {{ column_name }} is null
{%- endmacro %}

{% macro default__test_accepted_values(model, column_name, values, quote=true) -%}
select {{ column_name }} as value_field, count(*) as n_records
from {{ model }}
group by {{ column_name }}
having {{ column_name }} not in (
  {%- for value in values -%}
    {{ "'" ~ value ~ "'" if quote else value }}{{ ', ' if not loop.last }}
  {%- endfor -%}
)
{%- endmacro %}

{% macro default__test_relationships(model, column_name, to, field) -%}
select child.from_field
from (select {{ column_name }} as from_field
  from {{ model }}) as child
left join (select {{ field }} as to_field
  from {{ to }}) as parent
  on parent.to_field = child.from_field
where child.from_field is not null and parent.to_field is null
{%- endmacro %}

{% macro default__snapshot_get_time() %}{{ current_timestamp() }}{% endmacro %}

{% macro default__snapshot_string_as_time(timestamp) %}timestamp '{{ timestamp }}'{% endmacro %}

{% macro default__snapshot_hash_arguments(args) -%}
  {%- set parts = [] -%}
  {%- for arg in args -%}
    {%- do parts.extend(["coalesce(" ~ cast(arg, type_string_for_cast()) ~ ", '')", "'|'"]) -%}
  {%- endfor -%}
  {{ hash(concat(parts[:-1])) }}
{%- endmacro %}
