//! The functions that `page/worker.js` calls. A request and its reply are JSON in one buffer.

// Exporting is sound because no other symbol has these names. The worker touches the buffer only
// between calls, when Rust holds no reference to it.
#![allow(unsafe_code)]

use std::cell::RefCell;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes the buffer `length` bytes long, and gives its address.
#[unsafe(no_mangle)]
extern "C" fn playground_buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces the request in the buffer with its reply, and gives the length of that.
#[unsafe(no_mangle)]
extern "C" fn playground_respond() -> usize {
    BUFFER.with_borrow_mut(|buffer| {
        let request = serde_json::from_slice(buffer).expect("the page sends a request");
        *buffer = crate::respond(request).to_string().into_bytes();
        buffer.len()
    })
}
