The macros that make, change and describe relations and schemas, in standard SQL.
Unlike dbt's, no DROP of a relation has CASCADE, so none takes other people's views with it.

{% macro delsert_kind_in_sql(relation) %}{{ (relation.type or 'table') | replace('_', ' ') }}{% endmacro %}

{% macro default__drop_table(relation) %}drop table if exists {{ relation.render() }}{% endmacro %}
{% macro default__drop_view(relation) %}drop view if exists {{ relation.render() }}{% endmacro %}
{% macro default__drop_materialized_view(relation) -%}
  drop materialized view if exists {{ relation.render() }}
{%- endmacro %}
{% macro default__get_drop_sql(relation) -%}
  drop {{ delsert_kind_in_sql(relation) }} if exists {{ relation.render() }}
{%- endmacro %}
{% macro default__drop_relation(relation) %}{% do dbt.run_query(dbt.get_drop_sql(relation)) %}{% endmacro %}
{% macro drop_relation_if_exists(relation) -%}
  {{ adapter.drop_relation(relation) if relation is not none and execute }}
{%- endmacro %}

{% macro default__truncate_relation(relation) -%}
  {%- do dbt.run_query('truncate table ' ~ relation.render()) -%}
{%- endmacro %}

{% macro default__rename_relation(from_relation, to_relation) -%}
  {%- set kind = delsert_kind_in_sql(to_relation if from_relation.type is none else from_relation) -%}
  {%- set name = to_relation.include(database=false, schema=false).render() -%}
  {%- do dbt.run_query('alter %s %s rename to %s' % (kind, from_relation.render(), name)) -%}
{%- endmacro %}

{% macro default__create_schema(relation) -%}
  {%- do dbt.run_query('create schema if not exists ' ~ relation.without_identifier()) -%}
{%- endmacro %}
{% macro default__drop_schema(relation) -%}
  {%- do dbt.run_query('drop schema if exists ' ~ relation.without_identifier() ~ ' cascade') -%}
{%- endmacro %}
{% macro default__drop_schema_named(schema_name) -%}
  {%- do adapter.drop_schema(api.Relation.create(schema=schema_name)) -%}
{%- endmacro %}

What dbt puts before a CREATE, from the config of the node in hand.
{% macro delsert_before_create(name, is_under_contract) -%}
  {%- if is_under_contract and (config.get('contract') or {}).get('enforced') -%}
    {{ exceptions.raise_compiler_error('`' ~ name ~ '` cannot apply the contract of this model') }}
  {%- endif -%}
  {{ config.get('sql_header') or '' }}
{% endmacro %}

{% macro default__create_table_as(temporary, relation, compiled_code, language='sql') -%}
  {{ lacks('create_table_as in ' ~ language) if language != 'sql' -}}
  {{ delsert_before_create('create_table_as', not temporary) -}}
  create {{ dbt.delsert_new_table(temporary, relation) }} as
{{ compiled_code }}
;
{%- endmacro %}
{% macro default__delsert_new_table(temporary, relation) -%}
  {%- if temporary -%}
    temporary table {{ relation.include(database=false, schema=false).render() }}
  {%- else -%}
    table {{ relation.render() }}
  {%- endif -%}
{%- endmacro %}
{% macro default__get_create_table_as_sql(temporary, relation, sql) -%}
  {{ create_table_as(temporary, relation, sql) }}
{%- endmacro %}

{% macro default__create_view_as(relation, sql) -%}
  {{ delsert_before_create('create_view_as', false) -}}
  create view {{ relation.render() }} as
{{ sql }}
;
{%- endmacro %}
{% macro default__get_create_view_as_sql(relation, sql) %}{{ create_view_as(relation, sql) }}{% endmacro %}

{% macro get_insert_into_sql(target_relation, temp_relation, dest_columns) -%}
  {%- set names = get_quoted_csv(get_list_of_column_names(dest_columns)) -%}
  insert into {{ target_relation }} ({{ names }}) select {{ names }} from {{ temp_relation }}
{%- endmacro %}

{% macro default__information_schema_name(database) %}{{ database ~ '.' if database }}information_schema{% endmacro %}

{% macro delsert_literal(text) %}'{{ dbt.escape_single_quotes(text) }}'{% endmacro %}

A query for the names of a database's schemas, or for only one of them.
{% macro default__delsert_schemas_sql(database, only) -%}
  select schema_name from information_schema.schemata
  {%- if only is not none %} where schema_name = {{ delsert_literal(only) }}{% endif %}
{%- endmacro %}
{% macro default__list_schemas(database) -%}
  {{ return(dbt.run_query(dbt.delsert_schemas_sql(database, none))) }}
{%- endmacro %}
{% macro default__check_schema_exists(information_schema, schema) -%}
  {%- set found = dbt.delsert_schemas_sql(information_schema.database, schema) -%}
  {{ return(dbt.run_query('select count(*) as count from (' ~ found ~ ') as schemas_found')) }}
{%- endmacro %}
{% macro delsert_has_schema(database, schema) -%}
  {%- set counted = dbt.check_schema_exists(api.Relation.create(database=database).information_schema(), schema) -%}
  {{ return(true if counted[0][0] else false) }}
{%- endmacro %}

{% macro default__get_or_create_relation(database, schema, identifier, type) -%}
  {%- set stored = adapter.get_relation(database, schema, identifier) -%}
  {{ return([stored is not none, stored or api.Relation.create(database, schema, identifier, type)]) }}
{%- endmacro %}

{% macro default__make_temp_relation(base_relation, suffix='__dbt_tmp') %}
  {% set named = dbt.make_intermediate_relation(base_relation, suffix) %}
  {{ return(named.incorporate(path={'database': none, 'schema': none})) }}
{% endmacro %}
{% macro default__make_intermediate_relation(base_relation, suffix='__dbt_tmp') %}
  {{ return(base_relation.replace_path(identifier=base_relation.identifier ~ (suffix or '__dbt_tmp'))) }}
{% endmacro %}
{% macro default__make_backup_relation(base_relation, backup_relation_type, suffix='__dbt_backup') %}
  {% set named = dbt.make_intermediate_relation(base_relation, suffix or '__dbt_backup') %}
  {{ return(named.incorporate(type=backup_relation_type)) }}
{% endmacro %}
