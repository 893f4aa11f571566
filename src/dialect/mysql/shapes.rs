//! Which columns a query has on MySQL and MariaDB, and what they are called.

use crate::sql::Shapes;

pub(super) const SHAPES: Shapes = Shapes {
    keywords: "array convert div fetch lateral localtime localtimestamp match member regexp returning rlike \
        tablesample xor",
    reserves_interval: true,
    literal_types: Some("binary date interval time timestamp"),
    ..Shapes::PLAIN
};
