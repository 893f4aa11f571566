about: Asking for the columns of a source that nothing describes is an error that names it. A schema dump answers it.
dbt: Asks the database, so the first run succeeds; it has no --catalog.
files:
  models/sources.yml: |
    sources: [{name: app, schema: '{{ target.schema }}', tables: [{name: people}]}]
  models/safe_people.sql: |
    {% set people = source('app', 'people') %}
    select {% for c in adapter.get_columns_in_relation(people) if c.name != 'secret' %}{{ c.name }}{{ ',' if not loop.last }}{% else %}*{% endfor %}
    from {{ people }}
  schema.sql: |
    SET statement_timeout = 0;
    CREATE TABLE public.people (id integer NOT NULL, secret text, name character varying(20));
    ALTER TABLE public.people OWNER TO postgres;
steps:
  - sql: create table people (id int, secret text, name varchar(20)); insert into people values (1, 'x', 'Ann');
  - run:
    fails: [safe_people, people, --catalog]
  - run: --catalog schema.sql
  - query: select * from safe_people
    rows: ["1|Ann"]
