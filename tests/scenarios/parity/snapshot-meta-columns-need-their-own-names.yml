about: Two of a snapshot's own columns cannot have one name.
files:
  snapshots/kettles.sql: |
    {% snapshot kettles %}
    {{ config(unique_key='id', strategy='check', check_cols='all',
              snapshot_meta_column_names={'dbt_valid_from': 'DBT_VALID_TO'}) }}
    select 1 as id
    {% endsnapshot %}
steps:
  - run:
    fails: [gives two columns the name]
