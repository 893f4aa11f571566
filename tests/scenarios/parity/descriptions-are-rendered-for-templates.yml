about: A template that reads a description, from `model` or from `graph`, gets the rendered text and not the Jinja behind it.
files:
  models/notes.md: |
    {% docs parcel_note %}
    Parcels that left the depot
    {% enddocs %}
  models/parcels.sql: select 1 as id
  models/schema.yml: |
    models:
      - name: parcels
        description: "{{ doc('parcel_note') }}"
        columns:
          - name: id
            description: "Key in {{ target.name }}"
  models/dictionary.sql: |
    {% set node = graph.nodes['model.shop.parcels'] if execute else {'description': '', 'columns': {'id': {}}} %}
    select '{{ node.description }}' as of_model, '{{ node.columns.id.description }}' as of_column
steps:
  - run:
  - query: select * from dictionary
    rows: ["Parcels that left the depot|Key in dev"]
