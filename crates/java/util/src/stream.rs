//! What a stream is: items that can be taken once. The prelude has the steps and the ends of a pipeline.

use clj_runtime::array::class::{DOUBLE, INT, LONG};
use clj_runtime::classes::OBJECT;
use clj_runtime::{Class, Guarded, Object, Ref, Result, Trace, Value, builtins, heap_type, throw, vector};

clj_runtime::classes! {
    BASE_STREAM = "java.util.stream.BaseStream";
    STREAM = "java.util.stream.Stream";
    INT_STREAM = "java.util.stream.IntStream";
    LONG_STREAM = "java.util.stream.LongStream";
    DOUBLE_STREAM = "java.util.stream.DoubleStream";
    REFERENCE_PIPELINE = "java.util.stream.ReferencePipeline": OBJECT, STREAM;
    INT_PIPELINE = "java.util.stream.IntPipeline": OBJECT, INT_STREAM;
    LONG_PIPELINE = "java.util.stream.LongPipeline": OBJECT, LONG_STREAM;
    DOUBLE_PIPELINE = "java.util.stream.DoublePipeline": OBJECT, DOUBLE_STREAM;
    CHARACTERISTICS = "java.util.stream.Collector$Characteristics";
}

/// For each kind of stream: the type of its items, its interface and its class.
static KINDS: [(&Class, &Class, &Class); 3] = [
    (&INT, &INT_STREAM, &INT_PIPELINE),
    (&LONG, &LONG_STREAM, &LONG_PIPELINE),
    (&DOUBLE, &DOUBLE_STREAM, &DOUBLE_PIPELINE),
];

#[derive(Trace)]
struct Stream {
    class: &'static Class,
    /// Something seqable and reducible, until a step or an end takes it.
    items: Guarded<Option<Value>>,
    /// What the streams of one pipeline have in common, or `nil` until the prelude makes it.
    pipeline: Guarded<Value>,
}

heap_type!(Stream);

impl Object for Stream {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }
}

/// The stream whose items are of the type `kind`, or whose interface that is.
fn new(kind: &Class, items: Value, pipeline: Value) -> Value {
    let primitive = KINDS.iter().find(|(item, interface, _)| [*item, *interface].contains(&kind));
    let class = primitive.map_or(&REFERENCE_PIPELINE, |(_, _, class)| class);
    Ref::new(Stream { class, items: Guarded::new(Some(items)), pipeline: Guarded::new(pipeline) }).into()
}

/// The stream of the items of a seqable value.
pub fn of(items: Value) -> Value {
    new(&STREAM, items, Value::NIL)
}

/// An `IntStream`.
pub fn of_ints(items: impl Iterator<Item = i32>) -> Value {
    new(&INT_STREAM, vector::from_iter(items.map(Value::int)), Value::NIL)
}

pub(super) fn of_array(array: Value) -> Result<Value> {
    Ok(new(array.expect_array("stream")?.component(), array, Value::NIL))
}

fn stream(value: &Value) -> Result<&Ref<Stream>> {
    value.expect(&BASE_STREAM)
}

#[builtins]
impl clj_jit::rt {
    /// Returns a stream of the items of coll, with the interface kind, as a part of pipeline.
    fn new_stream(kind: &'static Class, coll: Value, pipeline: Value) -> Value {
        new(kind, coll, pipeline)
    }

    /// Returns the items of stream, which is then used up.
    fn take_stream(stream: &Value) -> Result<Value> {
        let items = self::stream(stream)?.items.replace(None);
        items
            .ok_or_else(|| throw!(ILLEGAL_STATE_EXCEPTION, "stream has already been operated upon or closed"))
    }

    /// Uses stream up, if it is not already.
    fn drop_stream(stream: &Value) -> Result<()> {
        self::stream(stream).map(|stream| stream.items.set(None))
    }

    /// Returns the pipeline of stream, which becomes fresh if it has none yet.
    fn stream_pipeline(stream: &Value, fresh: Value) -> Result<Value> {
        Ok(self::stream(stream)?.pipeline.update(|pipeline| {
            if pipeline.is_nil() {
                *pipeline = fresh;
            }
            pipeline.clone()
        }))
    }
}
