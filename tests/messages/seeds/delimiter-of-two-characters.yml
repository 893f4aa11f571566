files:
  seeds/zones.csv: |
    code||fee
    7||1
  seeds/schema.yml: |
    seeds:
      - name: zones
        config: {delimiter: "||"}
