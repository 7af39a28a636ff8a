//! Indexes `classes.txt`, into tables that hold no pointer and so need no work when a process starts.

use std::collections::HashMap;
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;

include!("src/text.rs");

/// The classes that Clojure tests for most. A test for one of them is one `and`. There is room for 64.
const COMMON: &str = "
    Object Number Throwable Exception Iterable CharSequence Comparable
    java.util.Map java.util.Map$Entry java.util.List java.util.Set java.util.Collection
    clojure.lang.ISeq clojure.lang.Seqable clojure.lang.Sequential clojure.lang.IPersistentCollection
    clojure.lang.IPersistentList clojure.lang.IPersistentVector clojure.lang.IPersistentMap
    clojure.lang.IPersistentSet clojure.lang.IPersistentStack clojure.lang.Associative clojure.lang.Counted
    clojure.lang.Indexed clojure.lang.Reversible clojure.lang.Sorted clojure.lang.Fn clojure.lang.IFn
    clojure.lang.IRecord clojure.lang.IChunkedSeq clojure.lang.IObj clojure.lang.IMeta
    clojure.lang.IReduceInit clojure.lang.IEditableCollection clojure.lang.IDrop clojure.lang.Named
    clojure.lang.IDeref clojure.lang.IPending clojure.lang.ILookup clojure.lang.IKVReduce
    clojure.lang.MapEquivalence";

struct Class<'a> {
    name: &'a str,
    flags: u16,
    supers: Vec<&'a str>,
    /// Where the lines of its members are in the file.
    members: std::ops::Range<usize>,
}

fn parse(text: &str) -> Result<Vec<Class<'_>>, Box<dyn Error>> {
    let mut classes: Vec<Class> = Vec::new();
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        match (&line.split_whitespace().collect::<Vec<_>>()[..], classes.last_mut()) {
            (_, Some(class)) if line.starts_with(' ') => class.members.end = end,
            ([name, flags, supers @ ..], _) => {
                let flags = u16::from_str_radix(flags, 16)?;
                classes.push(Class { name, flags, supers: supers.to_vec(), members: end..end });
            }
            _ => return Err(format!("not a class: {line}").into()),
        }
    }
    Ok(classes)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=classes.txt");
    let text = std::fs::read_to_string("classes.txt")?;
    let classes = parse(&text)?;
    assert!(classes.is_sorted_by_key(|class| class.name));
    let numbers: HashMap<_, _> =
        classes.iter().enumerate().map(|(number, class)| (class.name, number)).collect();
    let number_of = |name| numbers[&*full_name(name)];
    let common: Vec<_> = COMMON.split_whitespace().map(number_of).collect();
    let bit_of = |number| common.iter().position(|&own| own == number).map_or(0, |bit| 1_u64 << bit);

    let mut names = String::new();
    let mut ancestors = Vec::new();
    let mut rows = String::new();
    for (number, class) in classes.iter().enumerate() {
        let mut line: Vec<_> = class.supers.iter().copied().map(number_of).collect();
        let mut next = 0;
        while let Some(&ancestor) = line.get(next) {
            for parent in classes[ancestor].supers.iter().copied().map(number_of) {
                line.extend((!line.contains(&parent)).then_some(parent));
            }
            next += 1;
        }
        writeln!(
            rows,
            "row([{}, {}], [{}, {}], [{}, {}], {}, {}, {}),",
            names.len(),
            class.name.len(),
            class.members.start,
            class.members.len(),
            ancestors.len(),
            line.len(),
            class.supers.len(),
            class.flags,
            line.iter().copied().fold(bit_of(number), |bits, ancestor| bits | bit_of(ancestor)),
        )?;
        names += class.name;
        ancestors.extend(line);
    }
    let mut imports: Vec<_> =
        (0..classes.len()).filter(|&number| classes[number].flags & IMPORTED != 0).collect();
    imports.sort_by_key(|&number| without_package(classes[number].name));
    let tables = format!(
        "/// How many classes there are.
         pub const COUNT: usize = {};
         static ROWS: [Row; COUNT] = [{rows}];
         static NAMES: &str = {names:?};
         static ANCESTORS: &[u16] = &{ancestors:?};
         static COMMON: &[u16] = &{common:?};
         static IMPORTS: &[u16] = &{imports:?};",
        classes.len()
    );
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("tables.rs"), tables)?)
}
