sources:
  - {name: app, schema: "{{ target.schema }}", tables: [{name: raw}]}

models:
  - name: totals
    columns:
      - {name: id, data_type: integer, constraints: [{type: primary_key}]}
      - name: n
        data_type: integer
        constraints: [{type: not_null}, {type: check, expression: n > 0}]
        data_tests:
          - accepted_values:
              name: unusual
              values: [1]
              quote: false
              config: {severity: warn, store_failures: true, schema: null}
