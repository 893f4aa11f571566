files:
  seeds/zones.csv: |
    code,fee
    7,1
    8,2,3
