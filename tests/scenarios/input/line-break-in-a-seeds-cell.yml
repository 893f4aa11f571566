about: A line break inside a quoted cell is a line feed, with whatever line ending the file was saved.
files:
  seeds/unix.csv: "id,v\n1,\"a\nb\"\n"
  seeds/windows.csv: "id,v\r\n1,\"a\r\nb\"\r\n"
  seeds/mac.csv: "id,v\r1,\"a\rb\"\r"
steps:
  - run:
  - query: select length(v) from unix join windows using (v) join mac using (v)
    rows: ["3"]
