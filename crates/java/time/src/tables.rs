//! The facts about time zones, locales and currencies, which `tables/write.clj` writes. They are part of the program, as they
//! are part of a JDK, so no result depends on what the machine has installed.

use std::cmp::Ordering;

use clj_runtime::{Value, builtins, vector};

fn text_of(table: &str) -> &'static str {
    match table {
        "zones" => include_str!("../tables/zones.txt"),
        "zone-names" => include_str!("../tables/zone-names.txt"),
        "zone-readings" => include_str!("../tables/zone-readings.txt"),
        "locales" => include_str!("../tables/locales.txt"),
        "languages" => include_str!("../tables/languages.txt"),
        "scripts" => include_str!("../tables/scripts.txt"),
        "countries" => include_str!("../tables/countries.txt"),
        "currencies" => include_str!("../tables/currencies.txt"),
        _ => "",
    }
}

/// Rows are in the order of their keys, so a search touches few of a table's pages.
fn find<'a>(rows: &'a str, key: &str) -> Option<&'a str> {
    let start = rows[..rows.floor_char_boundary(rows.len() / 2)].rfind('\n').map_or(0, |at| at + 1);
    let (earlier, rest) = rows.split_at(start);
    let (row, later) = rest.split_once('\n')?;
    let (own, value) = row.split_once(' ')?;
    match key.cmp(own) {
        Ordering::Less => find(earlier, key),
        Ordering::Equal => Some(value),
        Ordering::Greater => find(later, key),
    }
}

#[builtins]
impl clj_jit::rt {
    /// The text of the row with this key in a table of time zones, locales or currencies, or nil.
    fn table_row(table: &str, key: &str) -> Value {
        find(text_of(table), key).into()
    }

    /// The keys of such a table.
    fn table_keys(table: &str) -> Value {
        vector::from_iter(text_of(table).lines().map(|row| Value::from(row.split(' ').next())))
    }
}
