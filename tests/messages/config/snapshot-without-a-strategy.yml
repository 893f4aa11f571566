files:
  snapshots/prices.sql: |
    {% snapshot prices %}
    {{ config(unique_key='id') }}
    select 1 as id
    {% endsnapshot %}
