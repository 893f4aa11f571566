about: A CRLF inside a value that the script quotes arrives unchanged.
files:
  models/raw_rows.sql: select 'a' as v
  models/lengths.sql: select length(v) as n from {{ ref('raw_rows') }}
  models/tests.yml: |
    unit_tests:
      - name: keeps_both_characters
        model: lengths
        given: [{input: "ref('raw_rows')", rows: [{v: "a\r\nb"}]}]
        expect: {rows: [{n: 4}]}
steps:
  - run:
  - query: select n from lengths
    rows: ["1"]
