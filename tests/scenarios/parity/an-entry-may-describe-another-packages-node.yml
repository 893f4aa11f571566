about: >-
  A project's entry configures and tests a package's model, and a seed that replaces a package's disabled one gets the
  column types of that package's entry.
files:
  dbt_project.yml: |
    name: shop
    profile: shop
    seeds: {kit: {codes: {+enabled: false}}}
  packages.yml: "packages: [{local: kit}]"
  kit/dbt_project.yml: "name: kit"
  kit/models/parts.sql: select 1 as id union all select 1
  kit/seeds/codes.csv: "code\n1\n"
  kit/seeds/schema.yml: |
    seeds: [{name: codes, config: {column_types: {code: varchar(9)}}}]
  seeds/codes.csv: "code\n1.50\n"
  models/schema.yml: |
    models:
      - name: parts
        config: {alias: kit_parts}
        columns: [{name: id, data_tests: [unique]}]
steps:
  - run: --select codes parts --indirect-selection empty
  - query: select code, id from codes, kit_parts
    rows: ["1.50|1", "1.50|1"]
  - run: --select parts
    fails: [unique_parts_id]
