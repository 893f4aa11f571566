about: Seed cells with thousands separators, a currency sign, a percent sign or a plus are numbers, as in dbt.
files:
  seeds/s.csv: |
    a,b,c,d
    "1,200.25",$5,5%,+5
    7,$6,6%,+6
steps:
  - run:
  - query: select sum(a), sum(b), sum(c), sum(d) from s
    rows: ["1207.25|11|11|11"]
