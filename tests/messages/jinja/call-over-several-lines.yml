files:
  macros/rate.sql: |
    {% macro rate(
        currency,
        day
    ) %}
      {{ exceptions.raise_compiler_error(
           'no rate for ' ~ currency
      ) }}
    {% endmacro %}
  models/orders.sql: |
    {{ config(
         materialized='table'
    ) }}
    select amount * {{ rate(
      currency='JPY',
      day=var('day', 1)
    ) }} as euros from raw
