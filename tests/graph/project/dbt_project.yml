name: shop
profile: shop
on-run-start: "{{ note('start') }}"
vars: {region: north}
models:
  shop:
    +tags: [all]
    marts:
      +schema: "{{ var('mart_schema', 'marts') }}"
      +post-hook: "analyze {{ this }}"
      +docs: {node_color: red}
      +meta: {layer: marts}
seeds:
  +quote_columns: false
sources:
  shop:
    +meta: {kind: raw}
data_tests:
  +tags: checks
