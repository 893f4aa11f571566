command: compile --target prod
files:
  models/orders.sql: |
    select 1 as id
  profiles.yml: |
    shop:
      target: dev
      outputs:
        dev:
          type: postgres
          schema: public
          password: not-for-messages
