files:
  models/orders.sql: |
    select '{{ 'a' | uper }}' as mark
