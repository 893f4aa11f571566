//! The projects under fixtures/, run as the manual runs them.

use libtest_mimic::Trial;

use crate::database::Database;
use crate::engine::Engine;
use crate::needs::Needs;
use crate::on_each;
use crate::workspace::Workspace;

pub fn trials() -> Vec<Trial> {
    let mut trials = on_each(&Engine::ALL, "purchase_history", purchase_history);
    trials.extend(on_each(&Engine::ALL, "user_full", user_full));
    trials.extend(Needs::MERGE.on_each(&Engine::ALL, "shop", shop));
    trials
}

fn load_batch(database: &Database, number: usize) {
    let sql = database.project.read(&format!("batches/{number}.sql"));
    database.set_up(&sql);
    database.build("");
}

fn purchase_history(engine: Engine) {
    let database = Database::new(engine, Workspace::of_fixture("purchase_history"));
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

fn user_full(engine: Engine) {
    let database = Database::new(engine, Workspace::of_fixture("user_full"));
    load_batch(&database, 1);
    load_batch(&database, 2);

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

fn shop(engine: Engine) {
    let database = Database::new(engine, Workspace::of_fixture("shop"));
    let project = &database.project;
    let totals =
        "select customer_id, first_day, last_day, orders, spent_cents from customer_totals";
    let add_order_line = |line: &str| {
        let path = "seeds/raw_order_lines.csv";
        project.write(path, project.read(path) + line);
    };

    database.build("");
    assert_eq!(
        database.rows(totals),
        [
            "1|2024-03-01|2024-03-02|2|1700",
            "2|2024-03-01|2024-03-01|1|450"
        ]
    );

    // One order is returned, another is placed, and tea goes up in price.
    project.replace(
        "seeds/raw_orders.csv",
        "3,1,2024-03-02 16:40:00,placed\n",
        "3,1,2024-03-02 16:40:00,returned\n4,3,2024-03-03 08:05:00,placed\n",
    );
    add_order_line("4,tea,3\n");
    project.replace(
        "seeds/products.csv",
        "tea,Green tea,450,2024-01-01",
        "tea,Green tea,500,2024-03-03",
    );
    database.build("");
    assert_eq!(
        database.rows(totals),
        [
            "1|2024-03-01|2024-03-01|1|1350",
            "2|2024-03-01|2024-03-01|1|450",
            "3|2024-03-03|2024-03-03|1|1500"
        ]
    );

    // The fixture leaves its snapshot out on Trino.
    if engine != Engine::Trino {
        let old_prices = "select price_cents from price_history \
                          where sku = 'tea' and dbt_valid_to is not null";
        assert_eq!(database.rows(old_prices), ["450"]);
    }

    // The shop sells no cake, so a data test fails.
    add_order_line("4,cake,1\n");
    let outcome = database.pipe(&database.stream(""));
    outcome.fails_with(&["relationships_raw_order_lines_sku"]);
}
