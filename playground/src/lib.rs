//! The requests that the playground page sends to Pebble. `page/protocol.d.ts` declares the same
//! messages.

mod checks;
mod examples;
mod exports;
mod outputs;
mod pipeline;
mod vocabulary;

use serde::{Deserialize, Serialize};

/// The contents of the editors, and the passes on the command line.
#[derive(Deserialize)]
struct Program {
    ir: String,
    rules: String,
    passes: Vec<PassFlag>,
    /// The call to interpret, in the syntax of `pebble-run --call`. If empty, `@pebble_main` is
    /// run.
    call: String,
}

#[derive(Deserialize)]
struct PassFlag {
    name: String,
    options: String,
}

#[derive(Deserialize)]
#[serde(tag = "job", content = "input", rename_all = "snake_case")]
enum Request {
    Examples(()),
    Vocabulary(()),
    Convert(Program),
    Trace(Program),
    Export(Program),
    Interpret(Program),
    Validate(Program),
    CheckRules(String),
}

/// Handles a request, and returns the reply as JSON.
fn respond(request: Request) -> Vec<u8> {
    match request {
        Request::Examples(()) => json(examples::ALL),
        Request::Vocabulary(()) => json(vocabulary::all()),
        Request::Convert(program) => json(outputs::convert(&program)),
        Request::Trace(program) => outputs::trace(&program),
        Request::Export(program) => json(outputs::export(&program)),
        Request::Interpret(program) => json(outputs::interpret(&program)),
        Request::Validate(program) => json(checks::validate(&program)),
        Request::CheckRules(text) => json(checks::check_rules(&text)),
    }
}

fn json(reply: impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&reply).expect("a reply has only strings for keys")
}
