about: A CRLF inside a quoted seed cell arrives unchanged.
dialects:
- postgres
- duckdb
- sqlite
- mysql
files:
  seeds/s.csv: "id,v\n1,\"a\r\nb\"\n"
steps:
- run: null
- query: select length(v) from s
  rows:
  - '4'
