//! The projects under fixtures/, run as the manual runs them.

use crate::servers::Database;
use crate::workspace::Workspace;

fn load_batch(database: &Database, number: usize) {
    let sql = database.project.read(&format!("batches/{number}.sql"));
    database.rows(&database.setup(&sql));
    database.build("");
}

pub fn purchase_history(dialect: &str) {
    let database = Database::new(dialect, Workspace::of_fixture("purchase_history"));
    let results: [&[&str]; 3] = [
        &["Y001|Apple|2|2023-12-01", "Y002|Melon|5|2023-12-01"],
        &["Y001|Orange|12|2023-12-01", "Y003|Pineapple|21|2023-12-01"],
        &[
            "Y001|Mango|23|2023-12-02",
            "Y001|Orange|12|2023-12-01",
            "Y003|Pineapple|21|2023-12-01",
            "Y005|Banana|34|2023-12-02",
        ],
    ];
    for (number, expected) in (1..).zip(results) {
        load_batch(&database, number);
        assert_eq!(
            database.rows("select * from full_sample_purchase_history"),
            expected
        );
    }
}

pub fn user_full(dialect: &str) {
    let database = Database::new(dialect, Workspace::of_fixture("user_full"));
    (1..=2).for_each(|number| load_batch(&database, number));
    assert_eq!(
        database.rows("select * from user_full"),
        [
            "1|Aoi|F|aoi@example.org|first",
            "2|NULL|M|NULL|NULL",
            "3|Ren|M|NULL|常連",
            "4|Sora|NULL|NULL|NULL"
        ]
    );
}

pub fn shop(dialect: &str) {
    let database = Database::new(dialect, Workspace::of_fixture("shop"));
    let query = "select customer_id, first_day, last_day, orders, spent_cents from customer_totals";
    database.build("");
    assert_eq!(
        database.rows(query),
        [
            "1|2024-03-01|2024-03-02|2|1700",
            "2|2024-03-01|2024-03-01|1|450"
        ]
    );

    database.project.replace(
        "seeds/raw_orders.csv",
        "3,1,2024-03-02 16:40:00,placed\n",
        "3,1,2024-03-02 16:40:00,returned\n4,3,2024-03-03 08:05:00,placed\n",
    );
    database.project.write(
        "seeds/raw_order_lines.csv",
        database.project.read("seeds/raw_order_lines.csv") + "4,tea,3\n",
    );
    database.project.replace(
        "seeds/products.csv",
        "tea,Green tea,450,2024-01-01",
        "tea,Green tea,500,2024-03-03",
    );
    database.build("");
    assert_eq!(
        database.rows(query),
        [
            "1|2024-03-01|2024-03-01|1|1350",
            "2|2024-03-01|2024-03-01|1|450",
            "3|2024-03-03|2024-03-03|1|1500"
        ]
    );
    if dialect != "trino" {
        assert_eq!(
            database.rows("select price_cents from price_history where sku = 'tea' and dbt_valid_to is not null"),
            ["450"]
        );
    }

    database.project.write(
        "seeds/raw_order_lines.csv",
        database.project.read("seeds/raw_order_lines.csv") + "4,cake,1\n",
    );
    database
        .pipe(&database.stream(""))
        .fails_with(&["relationships_raw_order_lines_sku"]);
}
