files:
  models/orders.sql: |
    select
    {% for column in ['id', 'amount'] %}
      {{ column }},
    {% endfor %}
    from raw
