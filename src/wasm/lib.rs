//! The wasm shell: sessions and their jobs, for the package's TypeScript to drive. None of it is public.

use modelmend::shell::{self as api, Answer};
use modelmend_core::budget;
use serde_json::{Value, json};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: budget::GrowingAhead = budget::GrowingAhead;

#[wasm_bindgen]
pub struct Session(Rc<api::Session>);

#[wasm_bindgen]
impl Session {
    /// Loads the model. A bad request or model makes a session whose reports say so.
    #[wasm_bindgen(constructor)]
    pub fn new(#[wasm_bindgen(unchecked_param_type = "Request")] request: JsValue) -> Session {
        console_error_panic_hook::set_once();
        Session(Rc::new(match serde_wasm_bindgen::from_value(request) {
            Ok(request) => api::Session::open(request),
            Err(error) => api::Session::refused(&error.to_string()),
        }))
    }

    pub fn start(&self, command: JsValue) -> Job {
        Job(api::start(&self.0, serde_wasm_bindgen::from_value(command).unwrap_or(Value::Null)))
    }
}

#[wasm_bindgen]
pub struct Job(budget::Job<Answer>);

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(unchecked_return_type = "{ ok: unknown } | { error: string } | undefined")]
    pub fn step(&mut self, milliseconds: f64) -> JsValue {
        match self.0.step(milliseconds) {
            None => JsValue::UNDEFINED,
            Some(Ok(reply)) => to_js(&Value::Object([("ok".to_string(), reply)].into_iter().collect())),
            Some(Err(refusal)) => to_js(&json!({ "error": refusal.0 })),
        }
    }

    #[wasm_bindgen(unchecked_return_type = "Progress")]
    pub fn progress(&self) -> JsValue {
        to_js(&json!(self.0.progress()))
    }

    #[wasm_bindgen(unchecked_return_type = "unknown[]")]
    pub fn published(&self) -> JsValue {
        to_js(&Value::Array(self.0.take_published()))
    }

    pub fn cancel(&self) {
        self.0.cancel();
    }
}

/// One long text crosses the border several times sooner than the many values in it.
fn to_js(value: &Value) -> JsValue {
    js_sys::JSON::parse(&value.to_string()).unwrap_or(JsValue::NULL)
}
