//! What the playground page asks of Pebble. `page/protocol.d.ts` declares the same messages.

mod examples;
mod exports;
mod jobs;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// All that the user can edit.
#[derive(Deserialize, Serialize)]
struct Setup {
    pass: String,
    options: String,
    ir: String,
    rules: String,
}

#[derive(Deserialize)]
#[serde(tag = "job", content = "input", rename_all = "snake_case")]
enum Request {
    Examples(()),
    Convert(Setup),
    Validate(Setup),
    CheckRules(String),
}

fn respond(request: Request) -> Value {
    match request {
        Request::Examples(()) => json!(examples::all()),
        Request::Convert(setup) => json!(jobs::convert(&setup)),
        Request::Validate(setup) => json!(jobs::validate(&setup)),
        Request::CheckRules(text) => json!(jobs::check_rules(&text)),
    }
}
