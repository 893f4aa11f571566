about: The keys that an on-run-start hook adds to graph reach later hooks and models, unless only the run knows them.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    on-run-start:
      - "{% if execute %}{% do graph.setdefault('cache', {'words': ['one']}) %}{% endif %}"
      - "{% if execute %}{% do graph.cache.words.append('two') %}{% endif %}"
      - "{% if execute and var('ask', false) and run_query('select 1 as n limit 1') %}{% do graph.update(late=1) %}{% endif %}"
  models/changer.sql: |
    {% if execute %}{% do graph.cache.words.append('own') %}{% endif %}
    select '{{ graph.cache.words | join("+") if execute }}{{ graph.get("late", "") if execute }}' as note
steps:
  - run:
  - query: select note from changer
    rows: [one+two+own]
  - run: "--vars '{ask: true}'"
    only: [postgres, mysql]
    fails: [graph.late]
  # These cannot fetch in a hook, so they stop before that.
  - run: "--vars '{ask: true}'"
    only: [duckdb, sqlite]
    fails: [probe]
