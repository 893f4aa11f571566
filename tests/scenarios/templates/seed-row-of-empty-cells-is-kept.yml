about: A seed row whose cells are all empty loads as a row of NULLs.
files:
  seeds/s.csv: |
    id,v
    1,a
    ,
    2,b
steps:
  - run:
  - query: select count(*) from s
    rows: ["3"]
