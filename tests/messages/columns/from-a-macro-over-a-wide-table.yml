files:
  macros/cents.sql: "{% macro cents(name) %}{{ name }} * 100{% endmacro %}"
  models/wide.sql: "select {% for n in range(30) %}0 as amount_{{ n }}, {% endfor %} 1 as id"
  models/report.sql: |
    select id,
      {{ cents('amont_29') }} as cents
    from {{ ref('wide') }}
