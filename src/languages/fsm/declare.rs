//! Turns the declarations of a `.fsm` file into machines, and into the variables and names that expressions see.

use super::parse::{Declaration, Name};
use modelmend_core::model::machines::{Fact, Kind, Machine, MachineId, Machines};
use modelmend_core::model::{Domain, Named, Slot, Value, Variable};
use modelmend_core::sort::{Order, gather};
use modelmend_core::source::{Code, Diagnostic, limits};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A state whose name is a number below this has that number as its code. Symbols' codes start here.
const FIRST_SYMBOL: Slot = 1 << 24;

/// The machines of a file and their states, before the rows are read.
#[derive(Default)]
pub struct Declared {
    pub machines: Machines,
    pub variables: Vec<Variable>,
    pub ids: FxHashMap<Rc<str>, MachineId>,
    /// The states that have each name, and the one that has each name such as `A.idle`.
    pub states: FxHashMap<Rc<str>, Vec<Fact>>,
    pub qualified: FxHashMap<(MachineId, Rc<str>), Slot>,
    pub symbols: FxHashMap<Rc<str>, Slot>,
    pub errors: Vec<Diagnostic>,
}

impl Declared {
    pub fn add(&mut self, name: &Name, declaration: &Declaration) {
        let id = self.machines.machines.len() as MachineId;
        if self.ids.insert(name.text.clone(), id).is_some() {
            self.errors.push(Diagnostic::error(
                Code::Duplicate,
                name.span,
                format!("`{}` is declared twice.", name.text),
            ));
        }
        if id as usize == limits::STATE_SLOTS {
            let message = format!("There are more than {} machines, which is the limit.", limits::STATE_SLOTS);
            self.errors.push(Diagnostic::error(Code::Limit, name.span, message));
        }
        let mut machine = Machine::new(&*name.text, name.span, Kind::States);
        machine.mirrors = Some(id);
        let domain = match *declaration {
            Declaration::Message { capacity } => {
                machine.kind = Kind::Message { capacity };
                Domain::Range(0, capacity.into())
            }
            Declaration::Integer { range: (low, high), ref initial } => {
                machine.kind = Kind::Integer { low, high };
                machine.initial = initial.clone();
                Domain::Range(low.into(), high.into())
            }
            Declaration::Machine { ref states, ref initial, .. } => {
                let domain = self.list_states(id, &mut machine, states);
                let initial = if initial.is_empty() { &states[..states.len().min(1)] } else { initial };
                let codes: Result<_, _> = initial.iter().map(|state| self.own_state(id, &machine, state)).collect();
                match codes {
                    Ok(codes) => machine.initial = codes,
                    Err(error) => self.errors.push(error),
                }
                domain
            }
        };
        machine.initial.order();
        machine.initial.dedup();
        self.variables.push(Variable { name: machine.name.clone(), slot: id, domain, span: name.span });
        self.machines.add(machine);
    }

    /// The machine `a` with the states `a=1` and `a=2` is a variable with the values 1 and 2.
    fn list_states(&mut self, id: MachineId, machine: &mut Machine, states: &[Name]) -> Domain {
        if states.is_empty() {
            self.errors.push(Diagnostic::error(
                Code::Syntax,
                machine.span,
                format!("`{}` lists no state.", machine.name),
            ));
        }
        let values: Option<Vec<&str>> = states.iter().map(|state| machine.value_in(&state.text)).collect();
        let values = values.unwrap_or_else(|| states.iter().map(|state| &*state.text).collect());
        let is_boolean =
            matches!(values[..], ["FALSE", "TRUE"] | ["TRUE", "FALSE"] | ["false", "true"] | ["true", "false"]);
        let mut domain = Vec::new();
        for (state, text) in states.iter().zip(values) {
            let number = text.parse().ok().filter(|&number: &Slot| number < FIRST_SYMBOL && number.to_string() == text);
            let (code, value) = match number.or(is_boolean.then(|| text.eq_ignore_ascii_case("true").into())) {
                Some(number) => (number, Value::Int(number.into())),
                None => {
                    let next = FIRST_SYMBOL + self.symbols.len() as Slot;
                    (*self.symbols.entry(text.into()).or_insert(next), Value::Text(text.into()))
                }
            };
            if self.qualified.insert((id, state.text.clone()), code).is_some() {
                self.errors.push(Diagnostic::error(
                    Code::Duplicate,
                    state.span,
                    format!("`{}` is listed twice.", state.text),
                ));
                continue;
            }
            machine.add_state(code, state.text.to_string());
            self.states.entry(state.text.clone()).or_default().push(Fact { machine: id, value: code });
            domain.push((code.into(), value));
        }
        if is_boolean { Domain::Bool } else { Domain::Enum(domain.into()) }
    }

    pub fn own_state(&self, id: MachineId, machine: &Machine, state: &Name) -> Result<Slot, Diagnostic> {
        self.qualified.get(&(id, state.text.clone())).copied().ok_or_else(|| {
            // Looking for a near name is slow, and only the first errors are shown.
            let known = machine.states().iter().take(if self.errors.len() < limits::ERRORS { usize::MAX } else { 0 });
            let unknown = Diagnostic::unknown_name(state.span, &state.text, known.map(|(_, name)| name.as_str()));
            let message =
                unknown.message.replacen("is not declared", &format!("is not a state of `{}`", machine.name), 1);
            Diagnostic { message, ..unknown }
        })
    }

    /// The conditions `A.idle` and `"a=1"`, each with the state that it stands for.
    pub fn conditions(&mut self) -> (BTreeMap<String, Named>, FxHashMap<String, Fact>) {
        let mut facts = FxHashMap::default();
        for (name, owners) in &self.states {
            facts.extend(owners.iter().map(|&fact| (format!("{}.{name}", self.machines[fact.machine].name), fact)));
            let is_variable = |fact: &&Fact| self.machines[fact.machine].value_in(name).is_some();
            let only = if owners.len() == 1 && name.contains('=') { owners.first() } else { None };
            facts.extend(owners.iter().find(is_variable).or(only).map(|&fact| (name.to_string(), fact)));
        }
        facts.retain(|name, _| !self.ids.contains_key(name.as_str()));
        let mut ordered = Vec::from_iter(&facts);
        ordered.order_by_key(|&(name, _)| name);
        let condition = |(name, &fact): (&String, &Fact)| {
            (name.clone(), Named { expr: Machines::test_for(&mut self.machines.exprs, fact), domain: Domain::Bool })
        };
        (gather(ordered.into_iter().map(condition)), facts)
    }
}
