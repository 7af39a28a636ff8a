//! The classes and interfaces of `clojure.lang`.

use super::*;

crate::classes! { pub(super) static TABLE;
    interface CALLABLE = "java.util.concurrent.Callable";
    interface RUNNABLE = "java.lang.Runnable";
    interface I_FN[27] = "clojure.lang.IFn": CALLABLE, RUNNABLE;
    interface NAMED[35] = "clojure.lang.Named";
    interface I_HASH_EQ = "clojure.lang.IHashEq";
    class KEYWORD = "clojure.lang.Keyword": OBJECT, I_FN, COMPARABLE, NAMED, SERIALIZABLE, I_HASH_EQ;
    class A_FN = "clojure.lang.AFn": OBJECT, I_FN;
    interface I_META[31] = "clojure.lang.IMeta";
    interface I_OBJ[30] = "clojure.lang.IObj": I_META;
    class SYMBOL = "clojure.lang.Symbol": A_FN, I_OBJ, COMPARABLE, NAMED, SERIALIZABLE, I_HASH_EQ;
    class BIG_INT = "clojure.lang.BigInt": NUMBER, I_HASH_EQ;
    class RATIO = "clojure.lang.Ratio": NUMBER, COMPARABLE;
    interface COMPARATOR = "java.util.Comparator";
    interface FN[26] = "clojure.lang.Fn";
    class A_FUNCTION = "clojure.lang.AFunction": A_FN, I_OBJ, COMPARATOR, FN, SERIALIZABLE;
    class REST_FN = "clojure.lang.RestFn": A_FUNCTION;
    interface I_REFERENCE = "clojure.lang.IReference": I_META;
    class A_REFERENCE = "clojure.lang.AReference": OBJECT, I_REFERENCE;
    interface SUPPLIER = "java.util.function.Supplier";
    interface BOOLEAN_SUPPLIER = "java.util.function.BooleanSupplier";
    interface INT_SUPPLIER = "java.util.function.IntSupplier";
    interface LONG_SUPPLIER = "java.util.function.LongSupplier";
    interface DOUBLE_SUPPLIER = "java.util.function.DoubleSupplier";
    interface I_DEREF[36] = "clojure.lang.IDeref":
        SUPPLIER, BOOLEAN_SUPPLIER, INT_SUPPLIER, LONG_SUPPLIER, DOUBLE_SUPPLIER;
    interface I_REF = "clojure.lang.IRef": I_DEREF;
    class A_REF = "clojure.lang.ARef": A_REFERENCE, I_REF;
    interface SETTABLE = "clojure.lang.Settable";
    class VAR = "clojure.lang.Var": A_REF, I_FN, I_REF, SETTABLE, SERIALIZABLE;
    class VAR_UNBOUND = "clojure.lang.Var$Unbound": A_FN;
    class NAMESPACE = "clojure.lang.Namespace": A_REFERENCE, SERIALIZABLE;
    class MULTI_FN = "clojure.lang.MultiFn": A_FN;
    interface I_ATOM = "clojure.lang.IAtom";
    interface I_ATOM2 = "clojure.lang.IAtom2": I_ATOM;
    class ATOM = "clojure.lang.Atom": A_REF, I_ATOM2;
    class VOLATILE = "clojure.lang.Volatile": OBJECT, I_DEREF;
    interface I_PENDING[37] = "clojure.lang.IPending";
    class DELAY = "clojure.lang.Delay": OBJECT, I_DEREF, I_PENDING;
    class REDUCED = "clojure.lang.Reduced": OBJECT, I_DEREF;
    interface I_LOOKUP[38] = "clojure.lang.ILookup";
    class TAGGED_LITERAL = "clojure.lang.TaggedLiteral": OBJECT, I_LOOKUP;
    class READER_CONDITIONAL = "clojure.lang.ReaderConditional": OBJECT, I_LOOKUP;
    class LINE_NUMBERING_PUSHBACK_READER = "clojure.lang.LineNumberingPushbackReader": PUSHBACK_READER;
    interface READER_RESOLVER = "clojure.lang.LispReader$Resolver";
    interface I_RECORD[28] = "clojure.lang.IRecord";
    interface I_TYPE = "clojure.lang.IType";
    interface I_BLOCKING_DEREF = "clojure.lang.IBlockingDeref";
    interface SEQABLE[13] = "clojure.lang.Seqable";
    interface I_PERSISTENT_COLLECTION[15] = "clojure.lang.IPersistentCollection": SEQABLE;
    interface ASSOCIATIVE[21] = "clojure.lang.Associative": I_PERSISTENT_COLLECTION, I_LOOKUP;
    interface SEQUENTIAL[14] = "clojure.lang.Sequential";
    interface I_PERSISTENT_STACK[20] = "clojure.lang.IPersistentStack": I_PERSISTENT_COLLECTION;
    interface REVERSIBLE[24] = "clojure.lang.Reversible";
    interface COUNTED[22] = "clojure.lang.Counted";
    interface INDEXED[23] = "clojure.lang.Indexed": COUNTED;
    interface I_PERSISTENT_VECTOR[17] = "clojure.lang.IPersistentVector":
        ASSOCIATIVE, SEQUENTIAL, I_PERSISTENT_STACK, REVERSIBLE, INDEXED;
    interface ITERABLE[4] = "java.lang.Iterable";
    interface COLLECTION[11] = "java.util.Collection": ITERABLE;
    interface LIST[9] = "java.util.List": COLLECTION;
    interface RANDOM_ACCESS = "java.util.RandomAccess";
    class A_PERSISTENT_VECTOR = "clojure.lang.APersistentVector":
        A_FN, I_PERSISTENT_VECTOR, ITERABLE, LIST, RANDOM_ACCESS, COMPARABLE, SERIALIZABLE, I_HASH_EQ;
    interface I_EDITABLE_COLLECTION[33] = "clojure.lang.IEditableCollection";
    interface I_REDUCE_INIT[32] = "clojure.lang.IReduceInit";
    interface I_REDUCE = "clojure.lang.IReduce": I_REDUCE_INIT;
    interface I_KV_REDUCE[39] = "clojure.lang.IKVReduce";
    interface I_DROP[34] = "clojure.lang.IDrop";
    class PERSISTENT_VECTOR = "clojure.lang.PersistentVector":
        A_PERSISTENT_VECTOR, I_OBJ, I_EDITABLE_COLLECTION, I_REDUCE, I_KV_REDUCE, I_DROP;
    class SUB_VECTOR = "clojure.lang.APersistentVector$SubVector": A_PERSISTENT_VECTOR, I_OBJ, I_KV_REDUCE;
    interface JAVA_MAP_ENTRY[8] = "java.util.Map$Entry";
    interface I_MAP_ENTRY = "clojure.lang.IMapEntry": JAVA_MAP_ENTRY;
    class A_MAP_ENTRY = "clojure.lang.AMapEntry": A_PERSISTENT_VECTOR, I_MAP_ENTRY;
    class MAP_ENTRY = "clojure.lang.MapEntry": A_MAP_ENTRY;
    interface I_PERSISTENT_MAP[18] = "clojure.lang.IPersistentMap": ITERABLE, ASSOCIATIVE, COUNTED;
    interface MAP[7] = "java.util.Map";
    interface MAP_EQUIVALENCE[40] = "clojure.lang.MapEquivalence";
    class A_PERSISTENT_MAP = "clojure.lang.APersistentMap":
        A_FN, I_PERSISTENT_MAP, MAP, ITERABLE, SERIALIZABLE, MAP_EQUIVALENCE, I_HASH_EQ;
    interface I_MAP_ITERABLE = "clojure.lang.IMapIterable";
    class PERSISTENT_ARRAY_MAP = "clojure.lang.PersistentArrayMap":
        A_PERSISTENT_MAP, I_OBJ, I_EDITABLE_COLLECTION, I_MAP_ITERABLE, I_KV_REDUCE, I_DROP;
    class PERSISTENT_HASH_MAP = "clojure.lang.PersistentHashMap":
        A_PERSISTENT_MAP, I_EDITABLE_COLLECTION, I_OBJ, I_MAP_ITERABLE, I_KV_REDUCE;
    interface SORTED[25] = "clojure.lang.Sorted";
    class PERSISTENT_TREE_MAP = "clojure.lang.PersistentTreeMap":
        A_PERSISTENT_MAP, I_OBJ, REVERSIBLE, SORTED, I_KV_REDUCE;
    interface I_PERSISTENT_SET[19] = "clojure.lang.IPersistentSet": I_PERSISTENT_COLLECTION, COUNTED;
    interface SET[10] = "java.util.Set": COLLECTION;
    class A_PERSISTENT_SET = "clojure.lang.APersistentSet":
        A_FN, I_PERSISTENT_SET, COLLECTION, SET, SERIALIZABLE, I_HASH_EQ;
    class PERSISTENT_HASH_SET = "clojure.lang.PersistentHashSet":
        A_PERSISTENT_SET, I_OBJ, I_EDITABLE_COLLECTION;
    class PERSISTENT_TREE_SET = "clojure.lang.PersistentTreeSet":
        A_PERSISTENT_SET, I_OBJ, REVERSIBLE, SORTED;
    class OBJ = "clojure.lang.Obj": OBJECT, I_OBJ, SERIALIZABLE;
    interface I_SEQ[12] = "clojure.lang.ISeq": I_PERSISTENT_COLLECTION;
    class A_SEQ = "clojure.lang.ASeq": OBJ, I_SEQ, SEQUENTIAL, LIST, SERIALIZABLE, I_HASH_EQ;
    interface I_PERSISTENT_LIST[16] = "clojure.lang.IPersistentList": SEQUENTIAL, I_PERSISTENT_STACK;
    class PERSISTENT_LIST = "clojure.lang.PersistentList": A_SEQ, I_PERSISTENT_LIST, I_REDUCE, LIST, COUNTED;
    class EMPTY_LIST = "clojure.lang.PersistentList$EmptyList":
        OBJ, I_PERSISTENT_LIST, LIST, I_SEQ, COUNTED, I_HASH_EQ;
    class PERSISTENT_QUEUE = "clojure.lang.PersistentQueue":
        OBJ, I_PERSISTENT_LIST, COLLECTION, COUNTED, I_HASH_EQ;
    interface I_TRANSIENT_COLLECTION = "clojure.lang.ITransientCollection";
    interface I_TRANSIENT_ASSOCIATIVE = "clojure.lang.ITransientAssociative":
        I_TRANSIENT_COLLECTION, I_LOOKUP;
    interface I_TRANSIENT_VECTOR = "clojure.lang.ITransientVector": I_TRANSIENT_ASSOCIATIVE, INDEXED;
    interface I_TRANSIENT_ASSOCIATIVE2 = "clojure.lang.ITransientAssociative2": I_TRANSIENT_ASSOCIATIVE;
    class TRANSIENT_VECTOR = "clojure.lang.PersistentVector$TransientVector":
        A_FN, I_TRANSIENT_VECTOR, I_TRANSIENT_ASSOCIATIVE2, COUNTED;
    interface I_TRANSIENT_MAP = "clojure.lang.ITransientMap": I_TRANSIENT_ASSOCIATIVE, COUNTED;
    class A_TRANSIENT_MAP = "clojure.lang.ATransientMap": A_FN, I_TRANSIENT_MAP, I_TRANSIENT_ASSOCIATIVE2;
    class TRANSIENT_ARRAY_MAP = "clojure.lang.PersistentArrayMap$TransientArrayMap": A_TRANSIENT_MAP;
    class TRANSIENT_HASH_MAP = "clojure.lang.PersistentHashMap$TransientHashMap": A_TRANSIENT_MAP;
    interface I_TRANSIENT_SET = "clojure.lang.ITransientSet": I_TRANSIENT_COLLECTION, COUNTED;
    class A_TRANSIENT_SET = "clojure.lang.ATransientSet": A_FN, I_TRANSIENT_SET;
    class TRANSIENT_HASH_SET = "clojure.lang.PersistentHashSet$TransientHashSet": A_TRANSIENT_SET;
    class CONS = "clojure.lang.Cons": A_SEQ, SERIALIZABLE;
    class LAZY_SEQ = "clojure.lang.LazySeq": OBJ, I_SEQ, SEQUENTIAL, LIST, I_PENDING, I_HASH_EQ;
    interface I_CHUNKED_SEQ[29] = "clojure.lang.IChunkedSeq": I_SEQ, SEQUENTIAL;
    class CHUNKED_CONS = "clojure.lang.ChunkedCons": A_SEQ, I_CHUNKED_SEQ;
    interface I_CHUNK = "clojure.lang.IChunk": INDEXED;
    class ARRAY_CHUNK = "clojure.lang.ArrayChunk": OBJECT, I_CHUNK, SERIALIZABLE;
    class CHUNK_BUFFER = "clojure.lang.ChunkBuffer": OBJECT, COUNTED;
    interface INDEXED_SEQ = "clojure.lang.IndexedSeq": I_SEQ, SEQUENTIAL, COUNTED;
    class ARRAY_SEQ = "clojure.lang.ArraySeq": A_SEQ, INDEXED_SEQ, I_REDUCE;
    class STRING_SEQ = "clojure.lang.StringSeq": A_SEQ, INDEXED_SEQ, I_DROP, I_REDUCE_INIT;
    class LONG_RANGE = "clojure.lang.LongRange": A_SEQ, COUNTED, I_CHUNKED_SEQ, I_REDUCE, I_DROP;
    class RANGE = "clojure.lang.Range": A_SEQ, I_CHUNKED_SEQ, I_REDUCE;
    class REPEAT = "clojure.lang.Repeat": A_SEQ, I_REDUCE, I_DROP;
    class ITERATE = "clojure.lang.Iterate": A_SEQ, I_REDUCE, I_PENDING;
    class CYCLE = "clojure.lang.Cycle": A_SEQ, I_REDUCE, I_PENDING;
    class PERSISTENT_VECTOR_CHUNKED_SEQ = "clojure.lang.PersistentVector$ChunkedSeq":
        A_SEQ, I_CHUNKED_SEQ, COUNTED, I_REDUCE, I_DROP;
    class A_PERSISTENT_VECTOR_SEQ = "clojure.lang.APersistentVector$Seq": A_SEQ, INDEXED_SEQ, I_REDUCE;
    class A_PERSISTENT_VECTOR_R_SEQ = "clojure.lang.APersistentVector$RSeq": A_SEQ, INDEXED_SEQ, COUNTED;
    class PERSISTENT_ARRAY_MAP_SEQ = "clojure.lang.PersistentArrayMap$Seq": A_SEQ, COUNTED, I_REDUCE, I_DROP;
    class PERSISTENT_HASH_MAP_NODE_SEQ = "clojure.lang.PersistentHashMap$NodeSeq": A_SEQ;
    class PERSISTENT_TREE_MAP_SEQ = "clojure.lang.PersistentTreeMap$Seq": A_SEQ;
    class KEY_SEQ = "clojure.lang.APersistentMap$KeySeq": A_SEQ;
    class VAL_SEQ = "clojure.lang.APersistentMap$ValSeq": A_SEQ;
    class SEQ_ITERATOR = "clojure.lang.SeqIterator": OBJECT, ITERATOR;
    class VEC = "clojure.core.Vec": OBJECT, I_PERSISTENT_VECTOR, I_FN, I_OBJ, I_HASH_EQ, LIST, COMPARABLE, I_TYPE;
    class PERSISTENT_QUEUE_SEQ = "clojure.lang.PersistentQueue$Seq": A_SEQ;
    class EDUCTION = "clojure.core.Eduction": OBJECT, ITERABLE, I_REDUCE_INIT, SEQUENTIAL, I_TYPE;
}
