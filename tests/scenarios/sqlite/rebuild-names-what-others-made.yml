about: A rebuild fails by name on each thing in the table's definition that someone else put there.
files:
  models/parts.sql: "{{ config(materialized='table') }} select 1 as id, 'now' as checked_at"
steps:
  - sql: create table parts (id int, checked_at varchar(9), conflicts int, "check-in" text)
  - run:
  - sql: drop table parts; create table parts (id int not null, checked_at text)
  - {run: "", fails: [parts, not null on id]}
  - sql: drop table parts; create table parts (id int default 3, checked_at text)
  - {run: "", fails: [parts, default 3]}
  - sql: drop table parts; create table parts (id int primary key, checked_at text)
  - {run: "", fails: [parts, primary key]}
  - sql: drop table parts; create table parts (id int unique, checked_at text)
  - {run: "", fails: [parts, unique]}
  - sql: drop table parts; create table parts (id int CHECK(id > 0), checked_at text)
  - {run: "", fails: [parts, check]}
  - sql: drop table parts; create table parts (id int references others, checked_at text)
  - {run: "", fails: [parts, foreign key]}
  - sql: drop table parts; create table parts (id int, checked_at text collate NOCASE)
  - {run: "", fails: [parts, nocase]}
  - sql: drop table parts; create table parts (id int, checked_at text) strict
  - {run: "", fails: [parts, strict]}
  - sql: drop table parts; create table parts (id int, checked_at text as (id))
  - {run: "", fails: [parts, generated]}
  - query: select count(*) from parts
    rows: ["0"]
