"""A tested dbt project for a shop, and its raw tables: what the night's benchmark runs."""

import os

ORDERS = int(os.environ.get("BENCH_ORDERS", "1000000"))
DAYS = 730
STATES = ["placed", "paid", "shipped", "delivered", "returned"]
METHODS = ["card", "transfer", "voucher"]
SEGMENTS = ["consumer", "business", "public"]

RAW_TABLES = f"""
create schema raw;
create table raw.customers as
select id, 'Customer ' || id as name, 'customer' || id || '@example.com' as email, id % 40 as country_id,
       (array{SEGMENTS})[1 + id % 3] as segment, timestamp '2022-01-01' + id % 700 * interval '1 day' as created_at
from generate_series(1, {ORDERS // 10}) as id;
create table raw.products as
select id, 'Product ' || id as name, 'category ' || id % 25 as category, 200 + id * 37 % 9000 as price_cents
from generate_series(1, 2000) as id;
create table raw.orders (id int, customer_id int, state text, ordered_at timestamp, updated_at timestamp);
create table raw.items (id int, order_id int, product_id int, quantity int, price_cents int, created_at timestamp);
create table raw.payments (id int, order_id int, method text, amount_cents int, paid_at timestamp);
"""


def arrivals(first_day: int, days: int) -> str:
    """Adds the orders of these days. Each has one payment, and one or two items."""
    first = first_day * ORDERS // DAYS + 1
    last = (first_day + days) * ORDERS // DAYS
    return f"""
create temp view arrived as
select id, timestamp '2024-01-01' + (id - 1.0) * {DAYS} / {ORDERS} * interval '1 day' as at
from generate_series({first}, {last}) as id;
insert into raw.orders
select id, 1 + id::bigint * 7919 % {ORDERS // 10}, (array{STATES})[1 + id % 5], at, at from arrived;
insert into raw.items
select 2 * id + line, id, 1 + (id * 31 + line) % 2000, 1 + id % 4, 200 + id % 9000, at
from arrived, generate_series(0, id % 2) as line;
insert into raw.payments select id, id, (array{METHODS})[1 + id % 3], 500 + id % 20000, at from arrived;
"""


def one_day(day: int) -> str:
    """A day's orders arrive, and a fifth of those of the two days before are shipped."""
    today = f"date '2024-01-01' + {day}"
    shipped = f"update raw.orders set state = 'shipped', updated_at = {today} where state = 'paid'"
    return f"{shipped} and ordered_at >= {today} - 2; {arrivals(day, 1)}"


def lookback(column: str, stored: str) -> str:
    since = f"(select max({stored}) - interval '3 days' from {{{{ this }}}})"
    return f"{{% if is_incremental() %}} where {column} >= {since} {{% endif %}}"


def fact(key: str, query: str) -> str:
    config = f"materialized='incremental', incremental_strategy='delete+insert', unique_key='{key}'"
    return f"{{{{ config({config}) }}}}\n{query}"


STAGING = {
    "stg_customers": """
select id as customer_id, name, lower(email) as email, country_id, segment, created_at
from {{ source('raw', 'customers') }}""",
    "stg_products": """
select id as product_id, name, category, (price_cents / 100.0)::numeric(10, 2) as price
from {{ source('raw', 'products') }}""",
    "stg_orders": """
select id as order_id, customer_id, lower(state) as state, ordered_at, ordered_at::date as day, updated_at
from {{ source('raw', 'orders') }}""",
    "stg_items": """
select id as item_id, order_id, product_id, quantity, (price_cents / 100.0)::numeric(10, 2) as price, created_at
from {{ source('raw', 'items') }}""",
    "stg_payments": """
select id as payment_id, order_id, method, (amount_cents / 100.0)::numeric(10, 2) as amount, paid_at
from {{ source('raw', 'payments') }}""",
}

FACTS = {
    "fct_orders": fact(
        "order_id",
        """
select orders.order_id, orders.customer_id, customers.country_id, orders.state, orders.day, orders.updated_at
from {{ ref('stg_orders') }} as orders
join {{ ref('stg_customers') }} as customers using (customer_id)
"""
        + lookback("orders.updated_at", "updated_at"),
    ),
    "fct_items": fact(
        "item_id",
        """
select items.item_id, items.order_id, items.product_id, products.category, items.quantity,
       items.quantity * items.price as revenue, items.created_at
from {{ ref('stg_items') }} as items
join {{ ref('stg_products') }} as products using (product_id)
"""
        + lookback("items.created_at", "created_at"),
    ),
    "fct_payments": fact(
        "payment_id",
        "select payment_id, order_id, method, amount, paid_at from {{ ref('stg_payments') }}\n"
        + lookback("paid_at", "paid_at"),
    ),
}

MARTS = {
    "dim_customers": """
with orders as (
    select customer_id, count(*) as orders, min(day) as first_day, max(day) as last_day
    from {{ ref('fct_orders') }} group by customer_id
)
select customers.customer_id, customers.name, customers.email, customers.segment, countries.country,
       coalesce(orders.orders, 0) as orders, orders.first_day, orders.last_day
from {{ ref('stg_customers') }} as customers
join {{ ref('countries') }} as countries using (country_id)
left join orders using (customer_id)""",
    "product_sales": """
select product_id, category, sum(quantity) as quantity, sum(revenue) as revenue
from {{ ref('fct_items') }} group by product_id, category""",
    "daily_payments": """
select paid_at::date as day, count(*) as payments, sum(amount) as amount,
       sum(amount) filter (where method = 'card') as card_amount
from {{ ref('fct_payments') }} group by 1""",
    "country_customers": """
select country, count(*) as customers, sum(orders) as orders from {{ ref('dim_customers') }} group by country""",
}


def tested(
    name: str,
    key: str,
    required: list[str],
    listed: dict[str, list[str]] | None = None,
    parents: dict[str, str] | None = None,
) -> dict[str, object]:
    """The usual tests: the key is unique, some columns are never NULL, and some hold listed values or a parent's key."""
    tests: dict[str, list[object]] = {column: ["not_null"] for column in [key, *required]}
    tests[key].append("unique")
    for column, values in (listed or {}).items():
        tests.setdefault(column, []).append({"accepted_values": {"arguments": {"values": list(values)}}})
    for column, parent in (parents or {}).items():
        arguments = {"to": f"ref('{parent}')", "field": column}
        tests.setdefault(column, []).append({"relationships": {"arguments": arguments}})
    return {"name": name, "columns": [{"name": column, "data_tests": its} for column, its in tests.items()]}


TESTS = [
    tested("stg_customers", "customer_id", ["email", "country_id"], {"segment": SEGMENTS}),
    tested("stg_products", "product_id", ["category", "price"]),
    tested("stg_orders", "order_id", ["customer_id", "ordered_at"], {"state": STATES}),
    tested("stg_items", "item_id", ["order_id", "product_id", "quantity"]),
    tested("stg_payments", "payment_id", ["order_id", "amount"], {"method": METHODS}),
    tested("fct_orders", "order_id", ["customer_id", "day"], {"state": STATES}, {"customer_id": "stg_customers"}),
    tested("fct_items", "item_id", ["order_id", "product_id", "revenue"], parents={"product_id": "stg_products"}),
    tested("fct_payments", "payment_id", ["order_id", "amount"], {"method": METHODS}, {"order_id": "fct_orders"}),
    tested("dim_customers", "customer_id", ["country", "orders"], {"segment": SEGMENTS}),
    tested("product_sales", "product_id", ["revenue"]),
    tested("daily_payments", "day", ["amount"]),
    tested("country_customers", "country", ["customers"]),
]


def files() -> dict[str, object]:
    project = {"name": "bench", "profile": "bench", "models": {"bench": {"marts": {"+materialized": "table"}}}}
    raw = [{"name": name} for name in ("customers", "products", "orders", "items", "payments")]
    found: dict[str, object] = {
        "dbt_project.yml": project,
        "seeds/countries.csv": "country_id,country\n" + "".join(f"{n},Country {n}\n" for n in range(40)),
        "models/schema.yml": {"sources": [{"name": "raw", "tables": raw}], "models": TESTS},
    }
    for folder, models in [("staging", STAGING), ("facts", FACTS), ("marts", MARTS)]:
        for name, sql in models.items():
            found[f"models/{folder}/{name}.sql"] = sql
    return found
