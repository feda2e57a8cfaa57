//! Ends the process with a message when memory runs out, where Rust would abort it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

use super::FAILED;

/// The system's allocator, for a process that is only the command line.
#[derive(Debug)]
pub struct Allocator;

// SAFETY: every call goes to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is the same.
        granted(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is the same.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise is the same.
        granted(unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { out_of_memory() } else { block }
}

/// Saved answers and earlier reports are safe at every moment, so nothing needs tidying.
#[cold]
fn out_of_memory() -> ! {
    const MESSAGE: &str = "error: out of memory; allow more, use fewer rows, --ignore some columns, or lower --cuts or --memory-limit\n";
    static TOLD: AtomicBool = AtomicBool::new(false);
    // Another thread may be about to tell it, and then ends the process.
    while TOLD.swap(true, Ordering::Relaxed) {
        std::thread::yield_now();
    }
    // SAFETY: the pointer and length describe `MESSAGE`, and neither call allocates.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(FAILED.into())
    }
}
