about: A probed decimal with a trailing zero compares as a number.
files:
  models/m.sql: |
    {% set query = 'select cast(10.50 as decimal(10, 2)) as v, cast(0.00 as decimal(10, 2)) as z' %}
    {% set v, z = run_query(query)[0].values() | list if execute else [1, 1] %}
    select '{{ 'high' if v > 100 else 'low' }}' as level, '{{ 'zero' if z == 0 else 'other' }}' as z
steps:
  - probe: delsert-catalog.json
  - run:
  - query: select level, z from m
    rows: ["low|zero"]
