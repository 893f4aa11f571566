about: Where the comma may be the decimal mark, numbers that can be read in two ways stay text. The others stay numbers.
dbt: Takes every comma for a mark between thousands, and every point for the decimal mark.
files:
  seeds/weights.csv: |
    kg;price;stock;share;visits
    1,250;1,5;1.000;0.25;1,250,000
    3;2;12.500;1.250;7
  seeds/english.csv: |
    amount,share
    "1,250",1.250
  seeds/schema.yml: |
    seeds:
      - name: weights
        config: {delimiter: ";"}
steps:
  - run:
  - query: select kg, price, stock, share, visits from weights
    rows: ["1,250|1,5|1.000|0.25|1250000", "3|2|12.500|1.25|7"]
  - query: select amount, share from english
    rows: ["1250|1.25"]
