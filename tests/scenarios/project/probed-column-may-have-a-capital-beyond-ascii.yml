about: The check of a probed table's columns holds for a name with a capital letter beyond ASCII.
files:
  models/m.sql: |
    {% set raw = api.Relation.create(schema=target.schema, identifier='raw') %}
    select {{ adapter.get_columns_in_relation(raw) | length }} as width
steps:
  - sql: create table raw (id int, "État" int)
    except: [mysql]
  - sql: create table raw (id int, `État` int)
    only: [mysql]
  - probe: catalog.json
  - run: --catalog catalog.json
    query: select width from m
    rows: ["2"]
