{#
  Copy this file into the macros/ folder of a project that uses dbt_constraints on PostgreSQL. dbt can run it too.

  The package queries the database before each constraint, and decides in Jinja. A script cannot do that, so these
  macros, which the package dispatches to, decide in SQL.
#}

{% macro postgres__create_primary_key(table, columns, verify, quote, name, cache, rely) %}
  {% do add_key_once(table, columns, quote, name, 'PK', 'primary key') %}
{% endmacro %}

{% macro postgres__create_unique_key(table, columns, verify, quote, name, cache, rely) %}
  {% do add_key_once(table, columns, quote, name, 'UK', 'unique') %}
{% endmacro %}

{% macro postgres__create_foreign_key(parent, parent_columns, table, columns, verify, quote, name, cache, rely) %}
  {% set change = 'add constraint ' ~ constraint_name_for(table, columns, name, 'FK')
    ~ ' foreign key (' ~ constraint_columns(columns, quote) | join(', ') ~ ')'
    ~ ' references ' ~ parent ~ ' (' ~ constraint_columns(parent_columns, quote) | join(', ') ~ ')'
    ~ ' deferrable initially deferred' %}
  {% do alter_table_if(table, columns, change, [
    'has_table_privilege(' ~ constraint_text(parent) ~ ", 'references')",
    has_constraint_on(parent, parent_columns, ['p', 'u']),
    'not ' ~ has_constraint_on(table, columns, ['f'])]) %}
{% endmacro %}

{% macro postgres__create_not_null(table, columns, verify, quote, cache, rely) %}
  {% for column in constraint_columns(columns, quote) %}
    {% do alter_table_if(table, columns, 'alter column ' ~ column ~ ' set not null', []) %}
  {% endfor %}
{% endmacro %}

{# Every name that a test mentions passes for a column here. alter_table_if checks the real ones. #}
{% macro postgres__lookup_table_columns(table, cache) %}
  {% set names = [] %}
  {% for node in graph.nodes.values() if node.test_metadata %}
    {% for value in node.test_metadata.kwargs.values() if value is iterable %}
      {% do names.extend([value] if value is string else value) %}
    {% endfor %}
  {% endfor %}
  {{ return(names | map('upper') | map('trim', '"') | list) }}
{% endmacro %}

{% macro add_key_once(table, columns, quote, name, suffix, kind) %}
  {% set change = 'add constraint ' ~ constraint_name_for(table, columns, name, suffix)
    ~ ' ' ~ kind ~ ' (' ~ constraint_columns(columns, quote) | join(', ') ~ ')' %}
  {% do alter_table_if(table, columns, change, ['not ' ~ has_constraint_on(table, columns, ['p', 'u'])]) %}
{% endmacro %}

{# Does nothing unless the role owns the table, the table has the columns, and the conditions hold. #}
{% macro alter_table_if(table, columns, change, conditions) %}
  {% call statement('alter_table_if') -%}
do $constraint$ begin
  if (select pg_has_role(relowner, 'usage') from pg_class where oid = {{ constraint_text(table) }}::regclass)
    and {{ constraint_name_array(columns) }} <@ array(select upper(attname::text) collate "default" from pg_attribute
      where attrelid = {{ constraint_text(table) }}::regclass)
    {%- for condition in conditions %}
    and {{ condition }}
    {%- endfor %}
  then
    execute {{ constraint_text('alter table ' ~ table ~ ' ' ~ change) }};
  end if;
end $constraint$
  {%- endcall %}
  {% do adapter.commit() %}
{% endmacro %}

{# The order and the letter case of the columns do not count. #}
{% macro has_constraint_on(table, columns, types) -%}
  exists (select from pg_constraint
      where conrelid = {{ constraint_text(table) }}::regclass and contype in ('{{ types | join("', '") }}')
        and cardinality(conkey) = {{ columns | length }}
        and {{ constraint_name_array(columns) }} <@ array(select upper(attname::text) collate "default"
          from pg_attribute where attrelid = conrelid and attnum = any (conkey)))
{%- endmacro %}

{% macro constraint_name_for(table, columns, given, suffix) %}
  {% set name = given or [table.identifier, columns | join('_'), suffix] | join('_') %}
  {% set name = modules.re.sub('[^A-Z0-9_$]', '_', name | upper | replace('"', '')) %}
  {{ return(name if name | length <= 63 else suffix ~ '_' ~ local_md5(name)) }}
{% endmacro %}

{% macro constraint_columns(columns, quote) %}
  {% set names = [] %}
  {% for column in columns %}
    {% do names.append(adapter.quote(column) if quote else column) %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}

{% macro constraint_name_array(columns) -%}
  array[{% for column in columns %}upper({{ constraint_text(column | trim('"')) }}){{ ', ' if not loop.last }}{% endfor %}]
{%- endmacro %}

{% macro constraint_text(value) -%}
  '{{ value | string | replace("'", "''") }}'
{%- endmacro %}
