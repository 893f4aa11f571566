# A project with every kind of node, for comparing selections with those of `dbt ls`.
dbt_project.yml: |
  name: shop
  profile: shop
  models:
    shop:
      staging: {+tags: [nightly]}
      marts: {+materialized: table}
selectors.yml: |
  selectors:
    - name: two_inputs
      definition: {union: [orders, people]}
    - name: cautious_terms
      definition:
        union:
          - {method: fqn, value: orders, indirect_selection: cautious}
          - {method: fqn, value: people, indirect_selection: buildable}
    - name: less_nightly
      definition:
        union:
          - {method: fqn, value: report, parents: true, parents_depth: 2}
          - exclude: [{tag: nightly}]
    - name: term_with_exclude
      definition: {method: path, value: models, exclude: [people, {method: package, value: geo}]}
    - name: item_with_exclude
      definition:
        union: [zones, people, {method: fqn, value: orders, exclude: [people]}]
    - name: both
      definition: {intersection: [+report, {method: fqn, value: stg_orders, children: true}]}
    - name: depth_zero
      definition: {method: fqn, value: report, parents: true, parents_depth: 0}
    - name: depth_text
      definition: {method: fqn, value: stg_orders, children: true, children_depth: '1'}
    - name: around
      definition: {method: fqn, value: people, childrens_parents: true}
    - name: number
      definition: {method: config.meta.rank, value: 1}
    - name: boolean
      definition: {method: config.meta.pii, value: true}
    - name: nested
      definition: {union: [{method: selector, value: both}, 'source:raw+1']}
models/staging/stg_orders.sql: select * from {{ source('raw', 'orders') }}
models/staging/stg_people.sql: "{{ config(materialized='ephemeral') }} select * from {{ source('raw', 'people') }}"
models/staging/later.sql: ""
models/staging/off.sql: "{{ config(enabled=false) }} select 1"
models/marts/orders.sql: |
  {{ config(materialized='incremental', unique_key=['id', 'day'], full_refresh=false) }}
  select * from {{ ref('stg_orders') }}, {{ ref('rates') }}
models/marts/people.sql: select * from {{ ref('stg_people') }}, {{ ref('zones') }}
models/marts/report.sql: select * from {{ ref('orders') }}, {{ ref('people') }}, {{ ref('prices') }}
models/marts/v1.0/dotted.sql: select 1 as id
models/prices_v1.sql: select 1 as id
models/prices_v2.sql: select 1 as id
models/prices_v3.sql: select 1 as id
models/days.sql: select date '2024-01-01' as day
seeds/rates.csv: "id\n1\n"
snapshots/history.sql: |
  {% snapshot people_history %}
  {{ config(unique_key='id', strategy='check', check_cols='all', tags='nightly') }}
  select * from {{ ref('people') }}
  {% endsnapshot %}
tests/agree.sql: select * from {{ ref('orders') }}, {{ ref('people') }}
tests/deep/complete.sql: |
  {{ config(severity='warn', tags='slow', group='sales') }}
  select * from {{ ref('report') }}, {{ source('raw', 'returns') }}
tests/upstream.sql: "{{ config(group='sales') }} select * from {{ ref('report') }}, {{ ref('stg_orders') }}"
models/staging/sources.yml: |
  sources:
    - name: raw
      config: {tags: [loaded], meta: {owner: ann}}
      tables:
        - {name: orders, columns: [{name: id, data_tests: [not_null]}]}
        - {name: people, config: {tags: [pii]}}
        - {name: returns}
models/docs/marts.yml: |
  groups:
    - {name: sales, owner: {name: ann}}
    - {name: staff, owner: {name: bob}}
  models:
    - name: orders
      config: {group: sales, access: public, tags: [money], meta: {rank: 1, owner: ann}}
      columns:
        - name: id
          config: {tags: [key]}
          data_tests: [unique]
        - name: person
          data_tests:
            - relationships: {arguments: {to: ref('people'), field: id}, config: {severity: warn, limit: 5}}
    - name: people
      config: {group: staff, meta: {pii: true, rank: '1'}}
    - name: report
      config: {group: sales, access: private, meta: {pii: false}}
    - name: prices
      latest_version: 2
      columns: [{name: id, data_tests: [not_null]}]
      versions: [{v: 1}, {v: 2}, {v: 3}]
    - name: days
      time_spine: {standard_granularity_column: day}
      columns: [{name: day, granularity: day}]
  unit_tests:
    - name: adds_up
      model: stg_orders
      config: {tags: [quick]}
      given: [{input: "source('raw', 'orders')", rows: [{id: 1}]}]
      expect: {rows: [{id: 1}]}
models/semantic.yml: |
  semantic_models:
    - name: order_facts
      model: ref('orders')
      config: {group: sales}
      defaults: {agg_time_dimension: sold_on}
      entities: [{name: sale, type: primary, expr: id}]
      dimensions: [{name: sold_on, type: time, type_params: {time_granularity: day}}]
      measures:
        - {name: order_count, agg: count, expr: id}
        - {name: revenue, agg: sum, expr: amount, create_metric: true}
  metrics:
    - name: sold
      label: Sold
      type: simple
      type_params: {measure: {name: order_count}}
      filter: "{{ Dimension('sale__sold_on') }} is not null"
      tags: [money]
      config: {group: sales}
    - {name: average, label: Average, type: ratio, type_params: {numerator: revenue, denominator: {name: sold}}}
    - {name: twice, label: Twice, type: derived, type_params: {expr: sold * 2, metrics: [{name: sold}]}}
    - {name: gone, label: Gone, type: simple, type_params: {measure: revenue}, config: {enabled: false}}
  saved_queries:
    - name: weekly
      tags: [money]
      query_params: {metrics: [twice], where: ["{{ Dimension('sale__sold_on') }} is not null"]}
  exposures:
    - name: board
      type: dashboard
      owner: {name: ann}
      config: {tags: [money]}
      depends_on: ["ref('people')", "metric('average')", "source('raw', 'returns')"]
packages.yml: "packages: [{local: dbt_packages/geo}]"
dbt_packages/geo/dbt_project.yml: "name: geo"
dbt_packages/geo/models/staging/zones.sql: select * from {{ source('maps', 'zones') }}
dbt_packages/geo/models/extra/towns.sql: select * from {{ ref('zones') }}
dbt_packages/geo/models/schema.yml: |
  sources: [{name: maps, tables: [{name: zones}]}]
  models: [{name: zones, columns: [{name: id, data_tests: [unique]}]}]
analyses/calendar.sql: select * from {{ ref('days') }}, {{ ref('later') }}
