// Answers each request with the library, away from the page's thread.

addEventListener("message", ({ data: { library, request } }) => {
  // An instance for each request frees all memory, and outlives no crash.
  const { exports } = new WebAssembly.Instance(library);
  const { memory, playground_buffer, playground_respond } =
    /** @type {import("./protocol.d.ts").Library & WebAssembly.Exports} */ (exports);
  const buffer = (/** @type {number} */ length) => {
    const address = playground_buffer(length) >>> 0;
    return new Uint8Array(memory.buffer, address, length);
  };
  const bytes = new TextEncoder().encode(JSON.stringify(request));
  buffer(bytes.length).set(bytes);
  postMessage(new TextDecoder().decode(buffer(playground_respond())));
});
