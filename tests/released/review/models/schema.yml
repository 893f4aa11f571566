models:
  - name: orders
    columns:
      - {name: id, data_tests: [{not_null: {config: {error_if: ">5"}}}]}
