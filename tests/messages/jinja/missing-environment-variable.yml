files:
  models/orders.sql: |
    select '{{ env_var('SHOP_REGION') }}' as region
