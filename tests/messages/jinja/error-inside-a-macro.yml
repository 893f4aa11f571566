files:
  macros/rate.sql: |
    {% macro rate(currency) %}
      {{ exceptions.raise_compiler_error('no rate for ' ~ currency) }}
    {% endmacro %}
  models/orders.sql: |
    select amount * {{ rate('JPY') }} as euros from raw
