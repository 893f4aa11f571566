files:
  seeds/zones.csv: |
    code,code
    7,1
