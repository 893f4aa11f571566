files:
  macros/euros.sql: |
    {% macro euros(column) %}{{ column }} / 100{% endmacro %}
  models/orders.sql: |
    select {{ eurso('cents') }} as amount from raw
