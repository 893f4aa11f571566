{% macro note(text) %}select '{{ inner(text) }}'{% endmacro %}
{% macro inner(text) %}{{ text }}{% endmacro %}
{% macro cents(column) %}{{ return(adapter.dispatch('cents')(column)) }}{% endmacro %}
{% macro default__cents(column) %}{{ column }} * 100{% endmacro %}
{% test above(model, column_name, floor, options={}) %}
  {{ config(severity='warn') }}
  select * from {{ model }} where {{ cents(column_name) }} <= {{ floor }}
{% endtest %}
