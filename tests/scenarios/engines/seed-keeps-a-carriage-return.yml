about: A CRLF inside a quoted seed cell arrives unchanged.
files:
  seeds/s.csv: "id,v\n1,\"a\r\nb\"\n"
steps:
  - run:
  - query: select length(v) from s
    rows: ["4"]
