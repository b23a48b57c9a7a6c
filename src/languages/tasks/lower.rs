//! A node-tuple graph as an ordinary model, with a variable for the node and for each automaton that is followed.

use super::automaton::Automaton;
use super::data::Type;
use super::program::{Constraint, Program};
use super::tuples::Tuples;
use modelmend_core::logic::{Fairness, Formula, Goal, Problem, Property};
use modelmend_core::model::{Atom, Domain, Endings, Exprs, Model, Named, Value, Variable};
use modelmend_core::sort::gather;
use modelmend_core::source::{Sources, Span};
use std::rc::Rc;

pub fn problem(tuples: Rc<Tuples>, sources: &Sources) -> Problem {
    let property = |(index, automaton): (u32, &Automaton)| {
        let name = &automaton.name.text;
        let span = automaton.span;
        let text = sources.quote(Span { start: automaton.name.span.start, ..span });
        let goal = Goal::Invariant(Formula::atom(Atom::State(index), name, span));
        Property { kind: "events", name: Some(name.to_string()), text, span, goal }
    };
    let properties = (0..).zip(&tuples.program.properties).map(property).collect();
    Problem { model: model(&tuples), properties, fairness: Fairness::default() }
}

fn model(tuples: &Rc<Tuples>) -> Model {
    let program = &tuples.program;
    let mut variables = Vec::new();
    let mut exprs = Exprs::default();
    for constraint in program.constraints() {
        let name = program.name(constraint);
        let domain = program.domain(constraint);
        let variable = |slot| Variable { name: name.text.to_string(), slot, domain, span: name.span };
        variables.extend(tuples.slot(constraint).map(variable));
    }
    for property in tuples.properties.clone() {
        let automaton = &program.properties[property];
        let slot = tuples.property_slot(property);
        let name = automaton.name.text.to_string();
        let domain = states_of(automaton);
        variables.push(Variable { name, slot, domain, span: automaton.name.span });
    }
    // No name in a file can have a space.
    let domain = listed(program.flow.nodes().map(|(_, node)| &*node.label));
    variables.push(Variable { name: "last node".into(), slot: 0, domain, span: Span::default() });
    let domain = listed(program.symbols.iter().map(|symbol| &**symbol));
    let symbol = |(code, name): (i64, &Rc<str>)| {
        (name.to_string(), Named { expr: exprs.constant(code), domain: domain.clone() })
    };
    let names = gather((0..).zip(&program.symbols).map(symbol));
    Model { system: tuples.clone(), exprs, variables, names, endings: Endings::Finite }
}

impl Program {
    /// The states of a constraint.
    pub fn domain(&self, constraint: Constraint) -> Domain {
        match constraint {
            Constraint::Task(task) => listed(self.flow.tasks[task].places.iter().map(|place| &**place)),
            Constraint::Rule(rule) => states_of(&self.rules[rule]),
            Constraint::Variable(index) => match &self.variables[index].kind {
                Type::Boolean => Domain::Bool,
                Type::Integer => Domain::Range(self.variables[index].bounds.0, self.variables[index].bounds.1),
                Type::Symbol(codes) => Domain::Enum(
                    codes.iter().map(|&code| (code, Value::Text(self.symbols[code as usize].clone()))).collect(),
                ),
            },
        }
    }
}

fn states_of(automaton: &Automaton) -> Domain {
    listed(automaton.states.iter().map(|state| &*state.name))
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> Domain {
    Domain::Enum((0..).zip(names).map(|(code, name)| (code, Value::Text(name.into()))).collect())
}
