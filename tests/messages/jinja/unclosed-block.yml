files:
  models/orders.sql: |
    select id from raw
    {% if is_incremental() %}
    where id > 0
