about: "A seed with `full_refresh: false` is built once. After that only its rows change, and never to other values."
files:
  seeds/zones.csv: "code,fee\n7,1\n8,2\n"
  seeds/schema.yml: "seeds: [{name: zones, config: {full_refresh: false}}]"
steps:
  - run:
  - query: select code, fee from zones
    rows: ["7|1", "8|2"]
  - sql: alter table zones add column note varchar(9) default 'kept'
  - write: {seeds/zones.csv: "fee,code\n3,9\n"}
  - run: --full-refresh
  - query: select code, fee, note from zones
    rows: ["9|3|kept"]
  - write: {seeds/zones.csv: "code,fee,region\n7,1,north\n"}
  - run:
    fails: [zones, region is new]
  - write: {seeds/zones.csv: "code,fee\n7,1.5\n"}
  - run:
    except: [sqlite]
    fails: [zones, fee]
  - write: {seeds/zones.csv: "code,fee,note\n7,1,1.10\n"}
  - run:
    fails: [note, column_types]
  - query: select code, fee, note from zones
    rows: ["9|3|kept"]
  - write: {seeds/zones.csv: "code,fee\n"}
  - run:
  - query: select count(*) from zones
    rows: ["0"]
