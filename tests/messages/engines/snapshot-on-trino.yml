command: compile --dialect trino --database lake --schema shop
files:
  snapshots/prices.sql: |
    {% snapshot prices %}
    {{ config(unique_key='id', strategy='check', check_cols=['price']) }}
    select id, price from raw
    {% endsnapshot %}
