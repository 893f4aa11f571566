about: A probed decimal with a trailing zero compares as a number.
files:
  models/m.sql: '{% set v, z = run_query(''select 10.50::numeric(10,2) as v, 0.00::numeric(10,2) as z'')[0].values() | list if execute else [1, 1] %}

    select ''{{ ''high'' if v > 100 else ''low'' }}'' as level, ''{{ ''zero'' if z == 0 else ''other'' }}'' as z

    '
steps:
- probe: delsert-catalog.json
- run: null
- query: select level, z from m
  rows:
  - low|zero
