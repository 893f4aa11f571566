files:
  snapshots/prices.sql: |
    {% snapshot prices %}
    {{ config(strategy='check', unique_key='id', check_cols=['ammount']) }}
    select 1 as id, 2 as amount
    {% endsnapshot %}
