//! The allocator for wasm. Each growth of wasm memory makes the host collect garbage, and std's allocator grows it no
//! more than it must. So after each growth this one has a quarter as much again allocated and freed, which costs
//! nothing until it is used.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;

const PAGE_BYTES: usize = 1 << 16;

pub struct GrowingAhead;

#[inline(always)]
fn watch(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let pages = memory_size(0);
    let block = allocate();
    if memory_size(0) != pages {
        grow_ahead();
    }
    block
}

#[cold]
fn grow_ahead() {
    let more = (memory_size(0) / 4 * PAGE_BYTES).clamp(2 << 20, 128 << 20);
    let Ok(layout) = Layout::array::<u8>(more) else { return };
    // SAFETY: the size is not zero, and the block is freed with the layout that it was allocated with.
    unsafe {
        let spare = std::hint::black_box(System.alloc(layout));
        if !spare.is_null() {
            System.dealloc(spare, layout);
        }
    }
}

// SAFETY: every call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for GrowingAhead {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        watch(|| unsafe { System.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        watch(|| unsafe { System.alloc_zeroed(layout) })
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        watch(|| unsafe { System.realloc(block, layout, size) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
