groups:
  - {name: finance, owner: {name: Finance, email: finance@example.com}}
sources:
  - name: raw
    description: "Loaded in {{ target.name }}"
    loader: feed
    schema: "{{ var('raw_schema', 'landing') }}"
    quoting: {identifier: false}
    config:
      loaded_at_field: seen_at
      freshness: {warn_after: {count: 1, period: day}}
      meta: {owner: depot}
      tags: [landed]
    tables:
      - name: orders
        identifier: order_rows
        description: "{{ doc('order_note') }}"
        config:
          freshness: {error_after: {count: 2, period: day}, filter: id > 0}
          tags: [big]
        external: {location: /data/orders, partitions: [{name: day, data_type: date}], using: csv}
        columns:
          - name: id
            data_tests: [unique]
      - name: events
        config: {freshness: null, loaded_at_query: "select max(at) from {{ this }}"}
  - name: plain
    tables: [{name: things}]
models:
  - name: orders
    description: "{{ doc('order_note') }}"
    config:
      group: finance
      access: public
      contract: {enforced: true}
      meta: {owner: ann}
      persist_docs: {relation: true}
    constraints:
      - {type: primary_key, columns: [id]}
      - {type: foreign_key, columns: [status], to: "ref('statuses')", to_columns: [status]}
    data_tests:
      - above: {name: pricey, description: Nothing is free, arguments: {column_name: price, floor: 0.5}}
    columns:
      - name: id
        data_type: int
        description: "Key in {{ target.name }}, {{ doc('shop', 'order_note') }}"
        constraints: [{type: not_null}, {type: check, expression: id > 0, name: positive}]
        config: {tags: [key], meta: {masked: false}}
        data_tests:
          - unique
          - not_null: {config: {where: "status = \"open\"", severity: warn, tags: [soft], limit: 5}}
          - relationships: {arguments: {to: "ref('stg_orders')", field: id}}
      - name: status
        data_type: text
        quote: true
        data_tests:
          - accepted_values: {arguments: {values: [open, "it's shut", returned to the sender, lost in the post], quote: true}}
      - name: price
        data_type: int
        data_tests:
          - shop.above: {arguments: {floor: 1, options: {z: null, a: [1, true]}}, config: {store_failures_as: view}}
      - {name: seen_at, data_type: timestamptz}
  - name: people
    latest_version: 2
    columns:
      - {name: id, data_tests: [unique, not_null]}
      - {name: name}
    versions:
      - {v: 1, deprecation_date: "2999-01-01 00:00:00+00:00", config: {alias: old_people}}
      - {v: 2, columns: [{include: all, exclude: [name]}]}
  - name: days
    time_spine: {standard_granularity_column: day}
    columns: [{name: day, granularity: day}]
seeds:
  - name: statuses
    config: {column_types: {rank: int}, docs: {show: false}}
    columns: [{name: status, data_tests: [not_null]}]
data_tests:
  - {name: no_negative_ids, description: Ids count up}
exposures:
  - name: board
    label: The board
    type: dashboard
    maturity: high
    url: https://example.com/board
    description: "{{ doc('order_note') }}"
    owner: {name: Ann, team: sales}
    config: {tags: [weekly], meta: {seen: true}}
    depends_on: ["ref('orders')", "source('raw', 'events')", "metric('revenue')"]
semantic_models:
  - name: sales
    model: ref('orders')
    defaults: {agg_time_dimension: seen_at}
    entities: [{name: order, type: primary, expr: id}]
    dimensions: [{name: seen_at, type: time, type_params: {time_granularity: day}}]
    measures: [{name: price, agg: sum}, {name: orders_made, agg: sum, expr: 1, create_metric: true}]
metrics:
  - {name: revenue, label: Revenue, type: simple, type_params: {measure: price}}
  - name: running
    label: Running revenue
    type: cumulative
    filter: "{{ Dimension('order__seen_at') }} is not null"
    type_params: {measure: {name: price, fill_nulls_with: 0}, cumulative_type_params: {window: 7 days}}
  - name: growth
    label: Growth
    type: derived
    type_params:
      expr: revenue - before
      metrics: [revenue, {name: orders_made, alias: before, offset_window: 1 month}]
saved_queries:
  - name: daily_revenue
    query_params: {metrics: [revenue]}
    exports: [{name: revenue_rows, config: {export_as: table}}]
functions:
  - name: doubled
    description: Twice as much
    config: {volatility: deterministic}
    arguments: [{name: amount, data_type: int}]
    returns: {data_type: int}
