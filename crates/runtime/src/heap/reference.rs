//! Typed references to heap objects: [`Ref`] to read one, [`Unique`] to build or update one in place.

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit, needs_drop, offset_of};
use std::ops::{Deref, DerefMut};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use super::allocator::{self, MAX_POOLED_WORDS};
use super::header::mark::LISTED;
use super::{Header, HeapType, Holdings, Kind, Trace, Visitor};
use crate::function::Closure;
use crate::hashes::CachedHash;
use crate::{Object, Value};

/// An owned reference to a heap object of the Rust type `T`.
#[repr(transparent)]
pub struct Ref<T>(Value, PhantomData<T>);

/// The only reference to an object, which may therefore change it.
#[repr(transparent)]
pub struct Unique<T>(Ref<T>);

#[repr(C)]
struct Extent {
    len: u32,
    /// Or a [`CachedHash`], for a kind that [has one inline](super::Kind::has_inline_hash).
    capacity: u32,
}

impl<T: HeapType> Ref<T> {
    const HAS_ITEMS: bool = size_of::<T::Item>() != 0;
    const HAS_INLINE_HASH: bool = matches!(T::FIXED_KIND, Some(kind) if kind.has_inline_hash());
    /// Where the struct starts in its object.
    pub(crate) const BODY: usize = {
        assert!(align_of::<T>() <= 8 && align_of::<T::Item>() <= 8);
        size_of::<Header>() + if Self::HAS_ITEMS { size_of::<Extent>() } else { 0 }
    };
    /// Where the items start in their object.
    pub(crate) const ITEMS: usize = (Self::BODY + size_of::<T>()).next_multiple_of(align_of::<T::Item>());
    /// Where the number of items is, as a `u32` followed by the capacity.
    pub(crate) const LEN: usize = size_of::<Header>() + offset_of!(Extent, len);
    const CAPACITY: usize = size_of::<Header>() + offset_of!(Extent, capacity);

    /// Moves `body` to the heap.
    #[inline(always)]
    pub fn new(body: T) -> Ref<T> {
        Unique::new(body, 0).into_ref()
    }

    /// # Safety
    /// `value` must be a `T`.
    #[inline(always)]
    pub(crate) unsafe fn from_value(value: Value) -> Ref<T> {
        Ref(value, PhantomData)
    }

    /// The same reference, untyped.
    #[inline(always)]
    pub fn as_value(&self) -> &Value {
        &self.0
    }

    /// Another reference to the object, untyped.
    #[inline(always)]
    pub fn to_value(&self) -> Value {
        self.0.clone()
    }

    #[inline(always)]
    pub(super) fn has_cells() -> bool {
        T::holdings().and(T::Item::holdings()).has_cells
    }

    #[inline(always)]
    pub(super) fn header(&self) -> &Header {
        // SAFETY: the reference keeps the object alive.
        unsafe { &*self.0.address() }
    }

    #[inline(always)]
    fn field<F>(&self, offset: usize) -> *mut F {
        self.0.address().wrapping_byte_add(offset).cast()
    }

    /// The part of the extent at `offset`, which is not a hash.
    #[inline(always)]
    fn extent(&self, offset: usize) -> usize {
        // SAFETY: an object with items has an extent after its header.
        if Self::HAS_ITEMS { unsafe { self.field::<u32>(offset).read() as usize } } else { 0 }
    }

    /// The hash that the object keeps in its extent. An empty one may be a [`Static`], and keeps none.
    #[inline(always)]
    pub(crate) fn inline_hash(&self) -> Option<&CachedHash> {
        // SAFETY: such an extent ends with a hash, which is atomic.
        (Self::HAS_INLINE_HASH && !self.items().is_empty()).then(|| unsafe { &*self.field(Self::CAPACITY) })
    }

    /// Forgets the inline hash of an object that is about to change.
    ///
    /// # Safety
    /// This must be the only reference.
    #[inline(always)]
    unsafe fn assume_unique(&mut self) -> &mut Unique<T> {
        // SAFETY: `Unique` is a transparent wrapper, and the borrow keeps the count at one.
        unsafe {
            if Self::HAS_INLINE_HASH {
                self.field::<CachedHash>(Self::CAPACITY).write(CachedHash::unknown());
            }
            &mut *(self as *mut Ref<T>).cast()
        }
    }

    /// The items that follow the struct.
    #[inline(always)]
    pub fn items(&self) -> &[T::Item] {
        // SAFETY: the first `len` items are initialised, and change only through `Unique`.
        unsafe { std::slice::from_raw_parts(self.field(Self::ITEMS), self.extent(Self::LEN)) }
    }

    /// Whether this is the only way to the object: no other reference, thread or list of the collector's has it.
    #[inline(always)]
    pub fn is_unique(&self) -> bool {
        self.header().count() == 1 && !(Self::has_cells() && self.header().is_marked(LISTED))
    }

    /// Leave to change the object, if this is the only reference.
    #[inline(always)]
    pub fn unique(&mut self) -> Option<&mut Unique<T>> {
        // SAFETY: it is tested first.
        self.is_unique().then(|| unsafe { self.assume_unique() })
    }

    /// Turns this into the only reference, or gives it back.
    #[inline(always)]
    pub fn try_unique(mut self) -> Result<Unique<T>, Ref<T>> {
        if self.unique().is_some() { Ok(Unique(self)) } else { Err(self) }
    }

    /// Leave to change the object, after replacing it with a copy if others refer to it.
    /// The copy has room for `spare` more items.
    #[inline(always)]
    pub fn make_unique(&mut self, spare: usize) -> &mut Unique<T>
    where
        T: Clone,
        T::Item: Clone,
    {
        if !self.is_unique() {
            *self = self.copy(spare).0;
        }
        // SAFETY: it was unique, or is a new copy.
        unsafe { self.assume_unique() }
    }

    /// A copy of the object with room for `spare` more items.
    #[inline]
    pub fn copy(&self, spare: usize) -> Unique<T>
    where
        T: Clone,
        T::Item: Clone,
    {
        let mut copy = Unique::made_by(|| T::clone(self), self.items().len() + spare);
        if T::Item::are_only_bits(self.items()) {
            // SAFETY: they own nothing.
            unsafe { copy.append_bits(self.items()) }
        } else {
            copy.extend_from_slice(self.items());
        }
        copy
    }
}

impl<T: Object> Ref<T> {
    /// The type table's way to free an object.
    pub(super) unsafe extern "C" fn destroy(header: *mut Header) {
        // SAFETY: the caller passes a `T` whose parts are whole, and this reference is not dropped.
        let this = ManuallyDrop::new(unsafe { Ref::<T>::from_value(Value::from_header(header)) });
        if T::outlives_its_references(&this) {
            return this.header().count.store(0, Relaxed);
        }
        // SAFETY: the caller passes an unreachable `T`, whose parts are dropped once each.
        let destroy = || unsafe {
            if !T::Item::are_only_bits(this.items()) {
                let first = this.field::<T::Item>(Self::ITEMS);
                ptr::drop_in_place(ptr::slice_from_raw_parts_mut(first, this.items().len()));
            }
            ptr::drop_in_place(this.field::<T>(Self::BODY));
            allocator::free(header);
        };
        if needs_drop::<(T, T::Item)>() { Header::nest(header, destroy) } else { destroy() }
    }

    /// Drops the reference. If it was the last, the object is freed with no jump through its table.
    #[inline(always)]
    pub(crate) fn release_directly(self) {
        if self.header().count() == 1 {
            // SAFETY: the only reference is given up.
            unsafe { Self::destroy(ManuallyDrop::new(self).0.address()) }
        }
    }

    /// The type table's way to reach an object's children.
    pub(super) unsafe fn visit_children(value: &Value, visitor: &mut Visitor) {
        // SAFETY: the caller passes a `T`.
        let this = unsafe { &*(value as *const Value).cast::<Ref<T>>() };
        T::trace(this, visitor);
        match value.downcast::<Closure>().filter(|_| T::FIXED_KIND == Some(Kind::Closure)) {
            Some(closure) => closure.trace_captures(visitor),
            None => this.items().trace(visitor),
        }
    }
}

impl<T: HeapType> Unique<T> {
    /// Moves `body` to the heap, with no items yet and room for at least `capacity`.
    #[inline(always)]
    pub fn new(body: T, capacity: usize) -> Unique<T> {
        Unique::made_by(|| body, capacity)
    }

    /// The same, but the body is made once there is a block for it, so that it need not wait on the stack.
    #[inline(always)]
    fn made_by(make: impl FnOnce() -> T, capacity: usize) -> Unique<T> {
        assert!(capacity <= u32::MAX as usize - 8, "capacity overflow");
        let words = (Ref::<T>::ITEMS + capacity * size_of::<T::Item>()).div_ceil(8);
        let pooled_words = if words <= MAX_POOLED_WORDS { words as u8 } else { 0 };
        let kind = T::kind();
        let header = allocator::allocate(words);
        let body = make();
        // SAFETY: the block has room for the header, the extent if any, and the body.
        unsafe {
            header.write(Header::new(1, kind, pooled_words));
            let this = Ref::<T>::from_value(Value::from_header(header));
            if Ref::<T>::HAS_ITEMS {
                let capacity = ((words * 8 - Ref::<T>::ITEMS) / size_of::<T::Item>()) as u32;
                let capacity = if Ref::<T>::HAS_INLINE_HASH { 0 } else { capacity };
                this.field::<Extent>(Ref::<T>::LEN).write(Extent { len: 0, capacity });
            }
            this.field::<T>(Ref::<T>::BODY).write(body);
            Unique(this)
        }
    }

    /// Moves `body` to the heap, followed by `items`.
    #[inline(always)]
    pub fn with_items(body: T, items: impl ExactSizeIterator<Item = T::Item>) -> Unique<T> {
        let mut this = Unique::new(body, items.len());
        this.fill(items);
        this
    }

    /// Gives up the right to change the object. If a cycle could come to pass through it, it is listed.
    #[inline(always)]
    pub fn into_ref(self) -> Ref<T> {
        if Ref::<T>::has_cells() && T::IS_LISTED_WHEN_MADE {
            self.0.may_close_cycle();
        }
        self.0
    }

    /// Frees the object and keeps its struct.
    #[inline(always)]
    pub fn into_inner(mut self) -> T {
        self.truncate(0);
        let this = ManuallyDrop::new(self);
        // SAFETY: the only reference moves the body out, and nothing else is left to drop.
        unsafe {
            let body = this.0.field::<T>(Ref::<T>::BODY).read();
            allocator::free(this.0.0.address());
            body
        }
    }

    /// The items that follow the struct.
    #[inline(always)]
    pub fn items(&self) -> &[T::Item] {
        self.0.items()
    }

    /// The items, to change.
    #[inline(always)]
    pub fn items_mut(&mut self) -> &mut [T::Item] {
        // SAFETY: the first `len` items are initialised, and no one else can reach them.
        unsafe { std::slice::from_raw_parts_mut(self.item(0), self.items().len()) }
    }

    /// How many items fit without moving the object.
    #[inline(always)]
    pub fn capacity(&self) -> usize {
        if !Ref::<T>::HAS_INLINE_HASH {
            return self.0.extent(Ref::<T>::CAPACITY);
        }
        // SAFETY: an object with one reference is not static.
        (unsafe { allocator::size_of_block(self.0.0.address()) } - Ref::<T>::ITEMS) / size_of::<T::Item>()
    }

    #[inline(always)]
    fn item(&self, index: usize) -> *mut T::Item {
        self.0.field::<T::Item>(Ref::<T>::ITEMS).wrapping_add(index)
    }

    /// # Safety
    /// The first `len` items must be initialised.
    #[inline(always)]
    unsafe fn set_len(&mut self, len: usize) {
        if Ref::<T>::HAS_ITEMS {
            // SAFETY: an object with items has an extent.
            unsafe { self.0.field::<u32>(Ref::<T>::LEN).write(len as u32) }
        }
    }

    /// Moves the object, if need be, so that `capacity` items fit.
    #[inline(always)]
    pub fn reserve(&mut self, capacity: usize) {
        if capacity > self.capacity() {
            self.relocate(capacity);
        }
    }

    #[inline(never)]
    fn relocate(&mut self, capacity: usize) {
        assert!(capacity <= u32::MAX as usize - 8, "capacity overflow");
        let len = self.items().len();
        // SAFETY: the body and items move to the new block, and the old one is freed without dropping them.
        unsafe {
            let mut moved = Unique::new(self.0.field::<T>(Ref::<T>::BODY).read(), capacity);
            ptr::copy_nonoverlapping(self.item(0), moved.item(0), len);
            moved.set_len(len);
            allocator::free(ManuallyDrop::new(std::mem::replace(self, moved)).0.0.address());
        }
    }

    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        let needed = self.items().len() + more;
        if needed > self.capacity() {
            self.relocate(needed.max(self.capacity().min(1 << 30) * 2));
        }
    }

    /// Appends as many of `items` as fit.
    #[inline(always)]
    fn fill(&mut self, items: impl Iterator<Item = T::Item>) {
        let (len, mut added) = (self.items().len(), 0);
        // SAFETY: the block has room for the capacity, and no one else can reach it.
        let spare = unsafe { std::slice::from_raw_parts_mut(self.item(len).cast(), self.capacity() - len) };
        spare.iter_mut().zip(items).for_each(|(place, item): (&mut MaybeUninit<_>, _)| {
            place.write(item);
            added += 1;
        });
        // SAFETY: that many more were written.
        unsafe { self.set_len(len + added) }
    }

    /// Appends an item, doubling the capacity when it is full.
    #[inline(always)]
    pub fn push(&mut self, item: T::Item) {
        self.make_room(1);
        let len = self.items().len();
        // SAFETY: there is room for one more.
        unsafe {
            self.item(len).write(item);
            self.set_len(len + 1);
        }
    }

    /// Appends copies of `items`.
    #[inline(always)]
    pub fn extend_from_slice(&mut self, items: &[T::Item])
    where
        T::Item: Clone,
    {
        self.make_room(items.len());
        self.fill(items.iter().cloned());
    }

    /// The same for plain data, in one copy.
    #[inline(always)]
    pub fn copy_from_slice(&mut self, items: &[T::Item])
    where
        T::Item: Copy,
    {
        // SAFETY: a type that is `Copy` owns nothing.
        unsafe { self.append_bits(items) }
    }

    /// # Safety
    /// The `items` must own nothing.
    #[inline(always)]
    unsafe fn append_bits(&mut self, items: &[T::Item]) {
        self.make_room(items.len());
        let len = self.items().len();
        // SAFETY: there is room for them, and `items` is not part of an object that is borrowed mutably.
        unsafe {
            ptr::copy_nonoverlapping(items.as_ptr(), self.item(len), items.len());
            self.set_len(len + items.len());
        }
    }

    /// Inserts items before the one at `index`.
    #[inline]
    pub fn insert_all<const N: usize>(&mut self, index: usize, items: [T::Item; N]) {
        let after = self.items()[index..].len();
        self.make_room(N);
        // SAFETY: there is room for them, and the gap is filled at once.
        unsafe {
            ptr::copy(self.item(index), self.item(index + N), after);
            self.item(index).cast::<[T::Item; N]>().write(items);
            self.set_len(index + after + N);
        }
    }

    /// Takes out the item at `index`, closing the gap.
    #[inline]
    pub fn remove(&mut self, index: usize) -> T::Item {
        let after = self.items()[index + 1..].len();
        // SAFETY: `index` is in bounds, and its slot is overwritten or cut off.
        unsafe {
            let item = self.item(index).read();
            ptr::copy(self.item(index + 1), self.item(index), after);
            self.set_len(index + after);
            item
        }
    }

    /// Takes out the last item.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<T::Item> {
        let last = self.items().len().checked_sub(1)?;
        // SAFETY: the item is cut off before it is moved out.
        unsafe {
            self.set_len(last);
            Some(self.item(last).read())
        }
    }

    /// Drops the items from `len` on.
    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        while self.items().len() > len {
            self.pop();
        }
    }
}

impl<T: HeapType> Deref for Ref<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the reference keeps a `T` alive at this offset.
        unsafe { &*self.field(Self::BODY) }
    }
}

impl<T: HeapType> Deref for Unique<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: HeapType> DerefMut for Unique<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: no one else can reach the object.
        unsafe { &mut *self.0.field(Ref::<T>::BODY) }
    }
}

impl<T> Clone for Ref<T> {
    #[inline(always)]
    fn clone(&self) -> Ref<T> {
        Ref(self.0.clone(), PhantomData)
    }
}

impl<T> From<Ref<T>> for Value {
    #[inline(always)]
    fn from(reference: Ref<T>) -> Value {
        reference.0
    }
}

impl<T: HeapType> From<Unique<T>> for Value {
    #[inline(always)]
    fn from(unique: Unique<T>) -> Value {
        unique.into_ref().0
    }
}

// SAFETY: it shows the value that it is.
unsafe impl<T> Trace for Ref<T> {
    #[inline]
    fn trace(&self, visitor: &mut Visitor) {
        visitor.value(&self.0);
    }

    /// It cannot be empty, so a cell that may close a cycle holds an `Option` of one.
    fn forget(&mut self) {}

    #[inline(always)]
    fn holdings() -> Holdings {
        Holdings::VALUES
    }
}

/// An immortal object of a fixed kind in a `static`, such as an empty collection. It has no items.
#[repr(C)]
pub struct Static<T> {
    header: Header,
    /// The extent of a type with items. For any other type the object starts here instead.
    second_word: Header,
    body: T,
}

// SAFETY: a constant holds no heap value, and only the runtime can make one, for types that are
// immutable apart from an atomic hash.
unsafe impl<T> Sync for Static<T> {}

impl<T: HeapType> Static<T> {
    pub(crate) const fn new(body: T) -> Static<T> {
        let Some(kind) = T::FIXED_KIND else { panic!("a static object needs a fixed kind") };
        let second_word = Header::new(0, if Ref::<T>::HAS_ITEMS { 0 } else { kind as u16 }, 0);
        Static { header: Header::new(0, kind as u16, 0), second_word, body }
    }

    /// A reference to the object.
    #[inline(always)]
    pub fn get(&'static self) -> Ref<T> {
        let start = offset_of!(Self, body) - Ref::<T>::BODY;
        // SAFETY: the words from `start` are laid out as an immortal `T`.
        unsafe { Ref::from_value(Value::from_header((self as *const Self).byte_add(start).cast())) }
    }
}
