files:
  models/fares.sql: select 1 as id, 5 as fare_eur
  snapshots/history.sql: |
    {% snapshot history %}
    {{ config(
      strategy='timestamp',
      unique_key='lower(code)',
      updated_at='changed_at') }}
    select id, now() as changed from {{ ref('fares') }}
    {% endsnapshot %}
