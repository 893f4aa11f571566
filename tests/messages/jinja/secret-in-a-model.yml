env: {DBT_ENV_SECRET_TOKEN: not-for-messages}
files:
  models/orders.sql: |
    select '{{ env_var('DBT_ENV_SECRET_TOKEN') }}' as token
