about: A seed that keeps its table replaces all of its rows or none.
files:
  seeds/s.yml: "seeds: [{name: s, config: {full_refresh: false}}]"
  seeds/s.csv: "id,v\n1,a\n"
steps:
  - run:
  - sql: alter table s add unique (id)
  - write: {seeds/s.csv: "id,v\n2,b\n2,c\n"}
  - run:
    fails: [Duplicate]
  - run:
    client: careless
  - query: select * from s
    rows: ["1|a"]
