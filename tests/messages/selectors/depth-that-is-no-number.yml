command: ls --selector near
files:
  models/orders.sql: select 1 as id
  selectors.yml: |
    selectors:
      - name: near
        definition: {method: fqn, value: orders, children: true, children_depth: one}
