about: The values of a `with` see the names from outside it, and not each other.
files:
  models/swapped.sql: |
    {% set a = 1 %}{% set b = 2 %}
    {% with a = b, b = a, seen = [] %}{% do seen.append(a + 10) %}
    select {{ a }} as a, {{ b }} as b, {{ seen[0] }} as seen
    {% endwith %}
steps:
  - run:
  - query: select a, b, seen from swapped
    rows: ["2|1|12"]
