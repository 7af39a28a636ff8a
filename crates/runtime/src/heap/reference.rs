//! Typed references to heap objects: [`Ref`] to read one, [`Unique`] to build or update one in place.

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, needs_drop, offset_of};
use std::ops::{Deref, DerefMut};
use std::ptr;

use super::allocator::{self, MAX_POOLED_WORDS};
use super::{Header, HeapType, Trace, Visitor};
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
    capacity: u32,
}

impl<T: HeapType> Ref<T> {
    const HAS_ITEMS: bool = size_of::<T::Item>() != 0;
    /// Where the struct starts in its object.
    pub(crate) const BODY: usize = {
        assert!(align_of::<T>() <= 8 && align_of::<T::Item>() <= 8);
        size_of::<Header>() + if Self::HAS_ITEMS { size_of::<Extent>() } else { 0 }
    };
    /// Where the items start in their object.
    pub(crate) const ITEMS: usize = (Self::BODY + size_of::<T>()).next_multiple_of(align_of::<T::Item>());
    /// Where the number of items is, as a `u32` followed by the capacity.
    pub(crate) const LEN: usize = size_of::<Header>() + offset_of!(Extent, len);

    /// Moves `body` to the heap.
    #[inline(always)]
    pub fn new(body: T) -> Ref<T> {
        Unique::new(body, 0).0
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
    fn field<F>(&self, offset: usize) -> *mut F {
        self.0.address().wrapping_byte_add(offset).cast()
    }

    #[inline(always)]
    fn extent(&self) -> &Extent {
        // SAFETY: an object with items has an extent after its header.
        if Self::HAS_ITEMS { unsafe { &*self.field(Self::LEN) } } else { &Extent { len: 0, capacity: 0 } }
    }

    /// The items that follow the struct.
    #[inline(always)]
    pub fn items(&self) -> &[T::Item] {
        // SAFETY: the first `len` items are initialised, and change only through `Unique`.
        unsafe { std::slice::from_raw_parts(self.field(Self::ITEMS), self.extent().len as usize) }
    }

    /// How many items fit without moving the object.
    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.extent().capacity as usize
    }

    /// Whether this is the only reference, and the object was never shared.
    #[inline(always)]
    pub fn is_unique(&self) -> bool {
        // SAFETY: the object is alive.
        unsafe { (*self.0.address()).count() == 1 }
    }

    /// Leave to change the object, if this is the only reference.
    #[inline(always)]
    pub fn unique(&mut self) -> Option<&mut Unique<T>> {
        // SAFETY: `Unique` is a transparent wrapper, and the borrow keeps the count at one.
        self.is_unique().then(|| unsafe { &mut *(self as *mut Ref<T>).cast() })
    }

    /// Turns this into the only reference, or gives it back.
    #[inline(always)]
    pub fn try_unique(self) -> Result<Unique<T>, Ref<T>> {
        if self.is_unique() { Ok(Unique(self)) } else { Err(self) }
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
        // SAFETY: as in `unique`.
        unsafe { &mut *(self as *mut Ref<T>).cast() }
    }

    /// A copy of the object with room for `spare` more items.
    #[inline]
    pub fn copy(&self, spare: usize) -> Unique<T>
    where
        T: Clone,
        T::Item: Clone,
    {
        let mut copy = Unique::new(T::clone(self), self.items().len() + spare);
        copy.extend_from_slice(self.items());
        copy
    }

    /// The type table's way to free an object.
    pub(super) unsafe extern "C" fn destroy(header: *mut Header) {
        // SAFETY: the caller passes an unreachable `T`, whose parts are dropped once each.
        let destroy = || unsafe {
            let this = ManuallyDrop::new(Ref::<T>::from_value(Value::from_header(header)));
            let items = ptr::slice_from_raw_parts_mut(this.field::<T::Item>(Self::ITEMS), this.items().len());
            ptr::drop_in_place(items);
            ptr::drop_in_place(this.field::<T>(Self::BODY));
            allocator::free(header);
        };
        if needs_drop::<(T, T::Item)>() { Header::nest(header, destroy) } else { destroy() }
    }
}

impl<T: Object> Ref<T> {
    /// The type table's way to reach an object's children.
    pub(super) unsafe fn visit_children(value: &Value, visitor: &mut Visitor) {
        // SAFETY: the caller passes a `T`.
        let this = unsafe { &*(value as *const Value).cast::<Ref<T>>() };
        T::visit(this, visitor);
        this.items().trace(visitor);
    }
}

impl<T: HeapType> Unique<T> {
    /// Moves `body` to the heap, with no items yet and room for at least `capacity`.
    #[inline(always)]
    pub fn new(body: T, capacity: usize) -> Unique<T> {
        assert!(capacity <= u32::MAX as usize - 8, "capacity overflow");
        let words = (Ref::<T>::ITEMS + capacity * size_of::<T::Item>()).div_ceil(8);
        let pooled_words = if words <= MAX_POOLED_WORDS { words as u8 } else { 0 };
        let kind = T::kind();
        let header = allocator::allocate(words);
        // SAFETY: the block has room for the header, the extent if any, and the body.
        unsafe {
            header.write(Header::new(1, kind, pooled_words));
            let this = Ref::<T>::from_value(Value::from_header(header));
            if Ref::<T>::HAS_ITEMS {
                let capacity = ((words * 8 - Ref::<T>::ITEMS) / size_of::<T::Item>()) as u32;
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

    /// Gives up the right to change the object.
    #[inline(always)]
    pub fn into_ref(self) -> Ref<T> {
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
        self.0.capacity()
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
        let mut len = self.items().len();
        for item in items.take(self.capacity() - len) {
            // SAFETY: `take` keeps `len` below the capacity.
            unsafe { self.item(len).write(item) };
            len += 1;
        }
        // SAFETY: the loop wrote up to `len`.
        unsafe { self.set_len(len) }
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

impl<T> From<Unique<T>> for Value {
    #[inline(always)]
    fn from(unique: Unique<T>) -> Value {
        unique.0.0
    }
}

impl<T> Trace for Ref<T> {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.value(&self.0);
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
