//! The functions that `page/worker.js` calls. Requests and replies are JSON in one shared buffer.

// Exporting is sound because no other symbol has these names. The worker touches the buffer only
// between calls, when Rust holds no reference to it.
#![allow(unsafe_code)]

use std::cell::RefCell;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Resizes the buffer to `length` bytes, and returns its address.
#[unsafe(no_mangle)]
extern "C" fn playground_buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the request in the buffer with its reply, and returns the reply's length.
#[unsafe(no_mangle)]
extern "C" fn playground_respond() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        let request = serde_json::from_slice(buffer).expect("the page sends a request");
        *buffer = crate::respond(request);
        buffer.len()
    })
}
