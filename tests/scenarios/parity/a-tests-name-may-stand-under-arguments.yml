about: As in dbt, `name` and `description` under `arguments` are the test's own, and its macro gets neither.
files:
  models/orders.sql: select 'lost' as state
  models/tests.yml: |
    models:
      - name: orders
        columns:
          - name: state
            data_tests:
              - accepted_values:
                  arguments: {name: state_is_known, description: One of two., values: [open, paid]}
steps:
  - run: --select orders --resource-type model
  - run: --select state_is_known
    fails: [state_is_known, failures = 1]
