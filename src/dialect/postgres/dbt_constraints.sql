{#
  Substitutes for the adapter macros of the package dbt_constraints, whose parameters they repeat.

  The package queries the database before each constraint, and decides in Jinja. A script cannot do that, so these
  decide in SQL. They reach each other through `__dbt_constraints`.
#}

{% macro postgres__create_primary_key(table_relation, column_names, verify_permissions, quote_columns, constraint_name,
    lookup_cache, rely_clause) %}
  {% do __dbt_constraints.add_key(table_relation, column_names, quote_columns, constraint_name, 'PK', 'primary key') %}
{% endmacro %}

{% macro postgres__create_unique_key(table_relation, column_names, verify_permissions, quote_columns, constraint_name,
    lookup_cache, rely_clause) %}
  {% do __dbt_constraints.add_key(table_relation, column_names, quote_columns, constraint_name, 'UK', 'unique') %}
{% endmacro %}

{% macro postgres__create_foreign_key(pk_table_relation, pk_column_names, fk_table_relation, fk_column_names,
    verify_permissions, quote_columns, constraint_name, lookup_cache, rely_clause) %}
  {% set own = __dbt_constraints %}
  {% set change = 'add constraint ' ~ own.name_for(fk_table_relation, fk_column_names, constraint_name, 'FK')
    ~ ' foreign key (' ~ own.written(fk_column_names, quote_columns) | join(', ') ~ ')'
    ~ ' references ' ~ pk_table_relation ~ ' (' ~ own.written(pk_column_names, quote_columns) | join(', ') ~ ')'
    ~ ' deferrable initially deferred' %}
  {% do own.alter_table_if(fk_table_relation, fk_column_names, change, [
    'has_table_privilege(' ~ own.oid_of(pk_table_relation) ~ ", 'references')",
    own.has_constraint(pk_table_relation, pk_column_names, ['p', 'u']),
    'not ' ~ own.has_constraint(fk_table_relation, fk_column_names, ['f'])]) %}
{% endmacro %}

{% macro postgres__create_not_null(table_relation, column_names, verify_permissions, quote_columns, lookup_cache,
    rely_clause) %}
  {% set own = __dbt_constraints %}
  {% for column in own.written(column_names, quote_columns) %}
    {% do own.alter_table_if(table_relation, column_names, 'alter column ' ~ column ~ ' set not null', []) %}
  {% endfor %}
{% endmacro %}

{#
  Every name that a test mentions passes for a column here, since alter_table_if checks the real ones. A project's own
  macro makes no such check, so it gets the package's answer.
#}
{% macro postgres__lookup_table_columns(table_relation, lookup_cache) %}
  {% for name in ['create_primary_key', 'create_unique_key', 'create_foreign_key', 'create_not_null'] %}
    {% if adapter.dispatch(name, 'dbt_constraints') is not sameas(__dbt_constraints['postgres__' ~ name]) %}
      {{ return(dbt_constraints.default__lookup_table_columns(table_relation, lookup_cache)) }}
    {% endif %}
  {% endfor %}

  {% set names = [] %}
  {% for node in graph.nodes.values() if node.test_metadata %}
    {% for value in node.test_metadata.kwargs.values() if value is iterable %}
      {% do names.extend([value] if value is string else value) %}
    {% endfor %}
  {% endfor %}
  {{ return(names | map('upper') | map('trim', '"') | list) }}
{% endmacro %}

{% macro add_key(table, columns, quote, name, suffix, kind) %}
  {% set own = __dbt_constraints %}
  {% set change = 'add constraint ' ~ own.name_for(table, columns, name, suffix)
    ~ ' ' ~ kind ~ ' (' ~ own.written(columns, quote) | join(', ') ~ ')' %}
  {% do own.alter_table_if(table, columns, change, ['not ' ~ own.has_constraint(table, columns, ['p', 'u'])]) %}
{% endmacro %}

{# Does nothing unless it is a table, the role owns it, it has the columns, and the conditions hold. #}
{% macro alter_table_if(table, columns, change, conditions) %}
  {% set own = __dbt_constraints %}
  {% call statement('alter_table_if') -%}
do $constraint$ begin
  if (select relkind in ('r', 'p') and pg_has_role(relowner, 'usage') from pg_class where oid = {{ own.oid_of(table) }})
    and {{ own.name_array(columns) }} <@ array(select upper(attname::text) collate "default" from pg_attribute
      where attrelid = {{ own.oid_of(table) }})
    {%- for condition in conditions %}
    and {{ condition }}
    {%- endfor %}
  then
    execute {{ own.literal('alter table ' ~ table ~ ' ' ~ change) }};
  end if;
end $constraint$
  {%- endcall %}
  {% do adapter.commit() %}
{% endmacro %}

{# The order and the letter case of the columns do not count. #}
{% macro has_constraint(table, columns, types) -%}
  exists (select from pg_constraint
      where conrelid = {{ __dbt_constraints.oid_of(table) }} and contype in ('{{ types | join("', '") }}')
        and cardinality(conkey) = {{ columns | length }}
        and {{ __dbt_constraints.name_array(columns) }} <@ array(select upper(attname::text) collate "default"
          from pg_attribute where attrelid = conrelid and attnum = any (conkey)))
{%- endmacro %}

{# Since its version 1.0.9, the package has a macro that cleans a name. #}
{% macro name_for(table, columns, given, suffix) %}
  {% set name = given or [table.identifier, columns | join('_'), suffix] | join('_') %}
  {% if dbt_constraints.sanitize_constraint_name is defined %}
    {% set name = dbt_constraints.sanitize_constraint_name(name) %}
  {% else %}
    {% set name = name | upper | replace('"', '') %}
  {% endif %}
  {{ return(name if name | length <= 63 else suffix ~ '_' ~ local_md5(name)) }}
{% endmacro %}

{% macro written(columns, quote) %}
  {% set names = [] %}
  {% for column in columns %}
    {% do names.append(adapter.quote(column) if quote else column) %}
  {% endfor %}
  {{ return(names) }}
{% endmacro %}

{% macro name_array(columns) %}
  {% set names = [] %}
  {% for column in columns %}
    {% do names.append('upper(' ~ __dbt_constraints.literal(column | trim('"')) ~ ')') %}
  {% endfor %}
  {{ return('array[' ~ names | join(', ') ~ ']') }}
{% endmacro %}

{% macro oid_of(table) -%}
  to_regclass({{ __dbt_constraints.literal(table) }})
{%- endmacro %}

{# The text is cut where it would end the block around it. #}
{% macro literal(value) -%}
  '{{ value | string | replace("'", "''") | replace('$constraint', "$' || 'constraint") }}'
{%- endmacro %}
