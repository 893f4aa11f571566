snapshots:
  - name: people_history
    relation: ref('people')
    description: Every form of a person
    config: {strategy: timestamp, unique_key: id, updated_at: seen_at, snapshot_meta_column_names: {dbt_valid_to: until}}
