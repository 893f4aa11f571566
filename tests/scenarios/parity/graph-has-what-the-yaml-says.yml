about: What the YAML says of a source, an exposure or a column is in `graph`, not blank.
files:
  models/parcels.sql: select 1 as id
  models/schema.yml: |
    sources:
      - name: raw
        loader: courier_feed
        config: {loaded_at_field: seen_at, meta: {owner: depot}}
        tables: [{name: scans}]
    models:
      - name: parcels
        columns: [{name: id, config: {tags: [personal]}}]
    exposures:
      - {name: board, type: dashboard, owner: {name: somebody}, depends_on: ["ref('parcels')"]}
  models/inventory.sql: |
    {% if execute %}
    {% set scans = graph.sources['source.shop.raw.scans'] %}
    select '{{ scans.loader }}' as loader, '{{ scans.loaded_at_field }}' as loaded_at,
      '{{ graph.exposures["exposure.shop.board"].type }}' as kind,
      '{{ 'personal' in graph.nodes['model.shop.parcels'].columns.id.tags }}' as is_personal
    {% else %} select 1 {% endif %}
steps:
  - run:
  - query: select * from inventory
    rows: ["courier_feed|seen_at|dashboard|True"]
