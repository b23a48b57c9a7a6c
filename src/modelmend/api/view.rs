//! Spans, diagnostics, states and steps as replies carry them. Positions become UTF-16 here.

use modelmend_core::model::{Blocked, MessageKind, Model, Slot, State, Step, StepStory, Value};
use modelmend_core::source::{Code, Diagnostic, FileId, Fix, Severity, Sources, Span, TextEdit};
use serde::{Deserialize, Serialize, Serializer};
use tsify::Tsify;

#[derive(Clone, Debug, PartialEq, Serialize, Tsify)]
pub struct SpanView {
    /// Left out for the main file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub line: u32,
    pub column: u32,
    /// Offsets into the text, as JavaScript counts.
    pub from: u32,
    pub to: u32,
}

impl SpanView {
    pub fn new(span: Span, sources: &Sources) -> SpanView {
        let start = sources.position(span);
        let file = (span.file != FileId::MAIN).then(|| sources.name(span.file).to_string());
        SpanView {
            file,
            line: start.line,
            column: start.column,
            from: start.offset,
            to: sources.position(span.after()).offset,
        }
    }
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct TextEditView {
    #[serde(flatten)]
    pub span: SpanView,
    pub text: String,
}

impl TextEditView {
    pub fn new(edit: &TextEdit, sources: &Sources) -> TextEditView {
        TextEditView { span: SpanView::new(edit.span, sources), text: edit.text.clone() }
    }
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct FixView {
    pub title: String,
    pub edits: Vec<TextEditView>,
}

impl FixView {
    pub fn new(fix: &Fix, sources: &Sources) -> FixView {
        FixView {
            title: fix.title.clone(),
            edits: fix.edits.iter().map(|edit| TextEditView::new(edit, sources)).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct DiagnosticView {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    #[serde(flatten)]
    pub span: SpanView,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<FixView>,
}

impl DiagnosticView {
    pub fn new(diagnostic: &Diagnostic, sources: &Sources) -> DiagnosticView {
        DiagnosticView {
            severity: diagnostic.severity,
            code: diagnostic.code,
            message: diagnostic.message.clone(),
            span: SpanView::new(diagnostic.span, sources),
            fix: diagnostic.fix.as_ref().map(|fix| FixView::new(fix, sources)),
        }
    }
}

/// Names a state for as long as the text stays the same. It is the state itself, so no table is needed,
/// but only keys that the same session gave out may be sent back.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Tsify)]
pub struct StateKey(String);

impl StateKey {
    pub fn new(state: &[Slot]) -> StateKey {
        let slots: Vec<String> = State::new(state).iter().map(Slot::to_string).collect();
        StateKey(slots.join(","))
    }

    pub fn state(&self) -> State {
        State::new(&self.0.split(',').map(|slot| slot.parse().unwrap_or(0)).collect::<Vec<_>>())
    }
}

/// Names a step as [`StateKey`] names a state.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
pub struct StepKey(String);

impl StepKey {
    pub fn step(&self) -> Option<Step> {
        self.0.parse().ok().map(Step)
    }
}

/// A variant's name, as reports spell it.
pub fn name_of(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name,
        _ => "?".into(),
    }
}

/// Names with values, written as an object in their order.
#[derive(Clone, Debug, Default, Tsify)]
#[tsify(type = "Record<string, Value>")]
pub struct Valuation(pub Vec<(String, Value)>);

impl Serialize for Valuation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de> Deserialize<'de> for Valuation {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Valuation, D::Error> {
        let serde_json::Value::Object(fields) = Deserialize::deserialize(deserializer)? else {
            return Err(serde::de::Error::custom("expected names with values"));
        };
        let value = |given| match given {
            serde_json::Value::Bool(truth) => Value::Bool(truth),
            serde_json::Value::String(text) => Value::Text(text.into()),
            other => other.as_i64().map_or_else(|| Value::Text(other.to_string().into()), Value::Int),
        };
        Ok(Valuation(fields.into_iter().map(|(name, given)| (name, value(given))).collect()))
    }
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct StateView {
    pub key: StateKey,
    /// The user's name for it, in a Kripke file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub values: Valuation,
}

#[derive(Clone, Debug, Default, Serialize, Tsify)]
pub struct StepView {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<StepKey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<String>,
    /// Empty where steps have no names.
    pub action: String,
    pub spans: Vec<SpanView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Valuation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub messages: Option<Vec<MessageView>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The assertion that fails in this step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<FailureView>,
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct FailureView {
    pub message: String,
    pub span: SpanView,
}

/// A send has only `from`, a receive only `to`, and a rendezvous has both.
#[derive(Clone, Debug, Serialize, Tsify)]
pub struct MessageView {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    pub channel: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct BlockedView {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<String>,
    pub action: String,
    pub reason: String,
    pub span: SpanView,
}

/// Makes the views of one model.
#[derive(Clone, Copy)]
pub struct Viewer<'a> {
    pub model: &'a Model,
    pub sources: &'a Sources,
}

impl Viewer<'_> {
    pub fn span(self, span: Span) -> SpanView {
        SpanView::new(span, self.sources)
    }

    pub fn state(self, state: &[Slot]) -> StateView {
        StateView {
            key: StateKey::new(state),
            name: self.model.system.state_name(state),
            values: Valuation(self.model.values(state)),
        }
    }

    pub fn step(self, from: &[Slot], step: Step, to: &[Slot]) -> StepView {
        self.story(step, self.model.system.story(from, step, to))
    }

    pub fn story(self, step: Step, story: StepStory) -> StepView {
        let messages = story.messages.into_iter().map(|message| {
            let (from, to) = match message.kind {
                MessageKind::Send => (Some(message.process), None),
                MessageKind::Receive => (None, Some(message.process)),
                MessageKind::Rendezvous(receiver) => (Some(message.process), Some(receiver)),
            };
            MessageView { from, to, channel: message.channel, text: message.text }
        });
        StepView {
            key: Some(StepKey(step.0.to_string())),
            process: story.process,
            action: story.action,
            spans: story.spans.into_iter().map(|span| self.span(span)).collect(),
            inputs: (!story.inputs.is_empty()).then_some(Valuation(story.inputs)),
            messages: Some(messages.collect::<Vec<_>>()).filter(|messages| !messages.is_empty()),
            output: Some(story.output).filter(|output| !output.is_empty()),
            failure: story.failure.map(|(span, message)| FailureView { message, span: self.span(span) }),
        }
    }

    pub fn blocked(self, state: &[Slot]) -> Vec<BlockedView> {
        let view =
            |Blocked { process, action, reason, span }| BlockedView { process, action, reason, span: self.span(span) };
        self.model.system.blocked(state).into_iter().map(view).collect()
    }
}
