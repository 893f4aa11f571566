files:
  models/orders.sql: |
    select 1 as id
  profiles.yml: |
    shop:
      target: dev
      outputs:
        dev:
          type: oracle
          schema: public
          password: not-for-messages
