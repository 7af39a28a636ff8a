//! The classes that generated code can test for by an object's kind alone.

use serde::{Deserialize, Serialize};

use crate::heap::Kind;
use crate::{Class, classes};

macro_rules! families {
    ($($name:ident = $predicate:literal, $class:ident;)*) => {
        /// A class that a predicate of `clojure.core` tests for, and that no immediate has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Family {
            $(#[doc = concat!("`", $predicate, "`.")] $name,)*
        }

        impl Family {
            /// The class.
            pub fn class(self) -> &'static Class {
                match self {
                    $(Family::$name => &classes::$class,)*
                }
            }
        }
    };
}

families! {
    Collection = "coll?", I_PERSISTENT_COLLECTION;
    Sequential = "sequential?", SEQUENTIAL;
    Seq = "seq?", I_SEQ;
    ChunkedSeq = "chunked-seq?", I_CHUNKED_SEQ;
    Counted = "counted?", COUNTED;
    Associative = "associative?", ASSOCIATIVE;
    List = "list?", I_PERSISTENT_LIST;
    Vector = "vector?", I_PERSISTENT_VECTOR;
    Map = "map?", I_PERSISTENT_MAP;
    Set = "set?", I_PERSISTENT_SET;
    Symbol = "symbol?", SYMBOL;
    Keyword = "keyword?", KEYWORD;
    String = "string?", STRING;
    Function = "fn?", FN;
}

impl Family {
    /// A bit for each kind that settles whether an object belongs, and for those that do belong.
    pub fn kinds(self) -> (u64, u64) {
        Kind::CLASSES.iter().fold((0, 0), |(known, members), &(kind, class)| {
            // The several classes of these kinds differ in no family.
            let class = match kind {
                Kind::Tuple => Some(&classes::PERSISTENT_VECTOR),
                Kind::Closure => Some(&classes::A_FUNCTION),
                _ => class,
            };
            let bit = |is_set: bool| u64::from(is_set) << kind as u16;
            let belongs = class.is_some_and(|class| class.extends(self.class()));
            (known | bit(class.is_some()), members | bit(belongs))
        })
    }
}
