//! Random queries over three tables of integers. The engine says which are valid.

use fastrand::Rng;

use crate::engine::Engine;

pub const TABLES: [(&str, [&str; 3]); 3] = [
    ("t", ["a", "k", "b"]),
    ("u", ["k", "c", "a"]),
    ("v", ["d", "k", "e"]),
];

/// A query, and the same with one name changed.
pub fn pair(engine: Engine, seed: u64) -> [String; 2] {
    let mut sound = Writer::new(engine, seed, None);
    let query = sound.statement();
    let planted = sound.random.usize(..sound.names_written.max(1));
    [query, Writer::new(engine, seed, Some(planted)).statement()]
}

#[derive(Clone)]
struct Table {
    name: String,
    columns: Vec<String>,
}

struct Writer {
    engine: Engine,
    random: Rng,
    ctes: Vec<Table>,
    serial: usize,
    names_written: usize,
    /// Which of the names to change.
    planted: Option<usize>,
}

impl Writer {
    fn new(engine: Engine, seed: u64, planted: Option<usize>) -> Self {
        Self {
            engine,
            random: Rng::with_seed(seed),
            ctes: vec![],
            serial: 0,
            names_written: 0,
            planted,
        }
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.serial += 1;
        format!("{prefix}{}", self.serial)
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.random.choice(choices).unwrap().clone()
    }

    /// Writes a column's name. The planted one is unknown, another table's, or lacks its table.
    fn written(&mut self, table: Option<&str>, column: &str) -> String {
        let prefix = table.map_or(String::new(), |it| format!("{it}."));
        let other = self.pick(&["a", "b", "c", "d", "k"]);
        let mistake = self.random.u8(..5);

        let is_planted = self.planted == Some(self.names_written);
        self.names_written += 1;
        match mistake {
            _ if !is_planted => format!("{prefix}{column}"),
            0 => format!("{prefix}{other}"),
            1 => other.to_owned(),
            2 => format!("nowhere.{column}"),
            _ => format!("{prefix}{column}z"),
        }
    }

    fn column(&mut self, tables: &[Table]) -> String {
        let table = self.pick(tables);
        let column = self.pick(&table.columns);
        let holders = tables
            .iter()
            .filter(|it| it.columns.contains(&column))
            .count();
        let is_bare = self.one_in(if holders == 1 { 2 } else { 30 });
        self.written((!is_bare).then_some(&table.name), &column)
    }

    fn expression(&mut self, tables: &[Table], depth: u8) -> String {
        let column = self.column(tables);
        match self.random.u8(..10) {
            0 => format!("{column} + {}", self.column(tables)),
            1 => format!("coalesce({column}, 0)"),
            2 => format!("case when {column} > 1 then {} end", self.column(tables)),
            3 if depth > 0 => {
                let (from, mut inner) = self.tables(tables, depth - 1);
                let value = self.column(&inner);
                inner.extend_from_slice(tables);
                format!(
                    "(select max({value}) from {from} where {} = {column})",
                    self.column(&inner)
                )
            }
            _ => column,
        }
    }

    fn statement(&mut self) -> String {
        let mut definitions = vec![];
        let is_recursive = self.one_in(8);
        if is_recursive {
            let step = self.written(None, "k");
            definitions.push(format!(
                "r (k) as (select 1 union all select {step} + 1 from r where k < 3)"
            ));
            self.ctes.push(Table {
                name: "r".into(),
                columns: vec!["k".into()],
            });
        }
        for _ in 0..self.random.u8(..3) {
            let (query, columns) = self.select(&[], 1);
            let name = self.fresh("w");
            definitions.push(format!("{name} as ({query})"));
            self.ctes.push(Table { name, columns });
        }

        // Some engines do not look at a CTE that nothing reads.
        let (mut query, columns) = self.select(&[], 2);
        for cte in self.ctes.clone() {
            let zeros = vec!["0"; columns.len()].join(", ");
            if !query.contains(&format!("from {} ", cte.name)) {
                query += &format!(" union all select {zeros} from {}", cte.name);
            }
        }
        if self.one_in(3) {
            let key = self.pick(&columns);
            query += &format!(" order by {}", self.written(None, &key));
        }

        match (definitions.is_empty(), is_recursive) {
            (true, _) => query,
            (false, false) => format!("with {} {query}", definitions.join(", ")),
            (false, true) => format!("with recursive {} {query}", definitions.join(", ")),
        }
    }

    /// The text, and the names of its columns.
    fn select(&mut self, outer: &[Table], depth: u8) -> (String, Vec<String>) {
        let (from, tables) = self.tables(outer, depth);
        if self.one_in(6) {
            let key = self.column(&tables);
            let group = self.pick(&["k", "1", key.as_str()]);
            let total = self.column(&tables);
            let sum = self.fresh("n");
            let filter = if self.one_in(3) {
                self.written(None, &sum)
            } else {
                format!("min({})", self.column(&tables))
            };
            let query = format!(
                "select {key} as k, max({total}) as {sum} from {from} group by {group} having {filter} > 0"
            );
            return (query, vec!["k".into(), sum]);
        }

        let mut items = vec![];
        let mut columns = vec![];
        if self.one_in(4) {
            let table = self.pick(&tables);
            items.push(format!("{}.*", table.name));
            columns = table.columns;
        } else {
            items.push(format!("{} as k", self.column(&tables)));
            columns.push("k".to_owned());
        }

        let visible = [&tables[..], outer].concat();
        for _ in 0..self.random.u8(..3) {
            let mut value = self.expression(&visible, depth);
            if self.one_in(6) {
                value = format!("max({value}) over (partition by {})", self.column(&tables));
            } else if self.one_in(20) {
                let earlier = self.pick(&columns);
                value = self.written(None, &earlier);
            }
            let alias = self.fresh("n");
            items.push(format!("{value} as {alias}"));
            columns.push(alias);
        }

        let mut query = format!("select {} from {from}", items.join(", "));
        if self.one_in(2) {
            query += &format!(" where {} > 0", self.expression(&visible, depth));
        } else if self.one_in(12) {
            let alias = self.pick(&columns);
            query += &format!(" where {} > 0", self.written(None, &alias));
        }
        (query, columns)
    }

    /// A FROM clause and its tables.
    fn tables(&mut self, outer: &[Table], depth: u8) -> (String, Vec<Table>) {
        let (mut from, first) = self.table(outer, depth);
        let mut tables = vec![first];
        for _ in 0..self.random.u8(..3) {
            if depth > 0
                && matches!(self.engine, Engine::Postgres | Engine::DuckDb)
                && self.one_in(6)
            {
                let (query, columns) = self.select(&tables, depth - 1);
                let name = self.fresh("x");
                from += &format!(" cross join lateral ({query}) as {name}");
                tables.push(Table { name, columns });
                continue;
            }

            let (right, table) = self.table(outer, depth);
            let kind = self.pick(&["join", "left join", "right join"]);
            let is_second = tables.len() == 1;
            tables.push(table);
            from += &match self.random.u8(..8) {
                0 | 1 if is_second => format!(" {kind} {right} using (k)"),
                2 if is_second => format!(" natural {kind} {right}"),
                3 if !is_second => format!(", {right}"),
                _ => format!(
                    " {kind} {right} on {} = {}",
                    self.column(&tables),
                    self.column(&tables)
                ),
            };
        }
        (from, tables)
    }

    fn table(&mut self, outer: &[Table], depth: u8) -> (String, Table) {
        let (source, columns) = if depth > 0 && self.one_in(5) {
            let (query, columns) = self.select(outer, depth - 1);
            (format!("({query})"), columns)
        } else if !self.ctes.is_empty() && self.one_in(2) {
            let cte = self.pick(&self.ctes.clone());
            (cte.name, cte.columns)
        } else if self.one_in(6) {
            let join = self.pick(&["join", "right join"]);
            let keys = self.pick(&["a, k", "k, a"]);
            let query = format!(
                "(select * from {{{{ ref('t') }}}} {join} {{{{ ref('u') }}}} using ({keys}))"
            );
            (query, ["a", "k", "b", "c"].map(String::from).into())
        } else {
            let (name, columns) = self.pick(&TABLES);
            (
                format!("{{{{ ref('{name}') }}}}"),
                columns.map(String::from).into(),
            )
        };
        let name = self.fresh("x");
        (format!("{source} as {name}"), Table { name, columns })
    }
}
