about: "A seed with `full_refresh: false` replaces its rows and keeps its table."
files:
  seeds/codes.csv: "id,name\n1,a\n2,b\n"
  seeds/schema.yml: "seeds: [{name: codes, config: {full_refresh: false}}]"
steps:
  - run:
  - query: select * from codes
    rows: [1|a, 2|b]
  - sql: comment on table codes is 'Theirs'
  - write: {seeds/codes.csv: "id,name\n3,c\n"}
  - run:
  - query: select *, (select value from "codes$properties" where key = 'comment') from codes
    rows: [3|c|Theirs]
