//! Which variables can bear on anything: the cone of influence of guards, assertions, messages and properties.
//! The rest are *write-only*, though they may be printed, or feed themselves and each other.

use crate::promela::program::{Action, Look, Place, Program, Term, VariableId};
use crate::promela::syntax::{ClaimKind, Operator};

pub struct Relevance {
    /// By variable.
    is_relevant: Vec<bool>,
}

impl Relevance {
    /// `watched` are the variables that a property or another process can see.
    pub fn new(program: &Program, watched: &[bool]) -> Relevance {
        let mut relevance = Relevance { is_relevant: vec![false; program.variables.len()] };
        let mut sources: Vec<Vec<VariableId>> = vec![Vec::new(); program.variables.len()];
        let mut todo: Vec<VariableId> = Vec::new();
        for (id, variable) in program.variables.iter().enumerate() {
            let cells = &program.storage(variable.owner).cells[variable.cells.clone()];
            if watched[id] || cells.iter().any(|cell| cell.scalar.look == Look::Channel) {
                todo.push(id);
            }
        }
        // What a never claim reads is watched for as long as the claim is being checked.
        for edge in program.edges.iter().filter(|edge| program.proctypes[edge.kind].claim != Some(ClaimKind::Never)) {
            todo.extend(relevance.reads(&edge.action).iter().map(|place| place.variable));
            if let Action::Assign(target, value) = &edge.action {
                sources[target.variable].extend(value.places().iter().map(|place| place.variable));
            }
        }
        for proctype in &program.proctypes {
            let claimed = proctype.exclusive.iter().flat_map(|claim| claim.channel.places());
            let read = proctype.side_terms().flat_map(Term::places);
            todo.extend(claimed.chain(read).map(|place| place.variable));
        }
        while let Some(variable) = todo.pop() {
            relevance.is_relevant[variable] = true;
            todo.append(&mut sources[variable]);
        }
        relevance
    }

    pub fn is_write_only(&self, variable: VariableId) -> bool {
        !self.is_relevant[variable]
    }

    /// The places whose values matter to a statement.
    pub fn reads<'a>(&self, action: &'a Action) -> Vec<&'a Place> {
        let mut places = Vec::new();
        match action {
            Action::Print(_, values) => values.iter().for_each(|value| _ = may_fault(value, &mut places)),
            Action::Assign(target, value) if self.is_write_only(target.variable) => {
                places.extend(target.indices.iter().flat_map(|index| index.term.places()));
                may_fault(value, &mut places);
            }
            _ => places = action.reads(),
        }
        places
    }
}

/// Whether evaluating a term may be a fault. Adds the places on whose values that depends.
pub fn may_fault<'a>(term: &'a Term, deciding: &mut Vec<&'a Place>) -> bool {
    let mut may = false;
    let mut is_conditional = false;
    match term {
        Term::Number(_) | Term::Pid => {}
        Term::Read(place) => {
            for index in place.indices.iter() {
                may |= !matches!(index.term, Term::Number(value) if (value as u32) < index.length);
                deciding.extend(index.term.places());
            }
        }
        Term::Unary(_, operand) => may = may_fault(operand, deciding),
        Term::Chain(first, links) => {
            may = may_fault(first, deciding);
            for (operator, _, operand) in links {
                may |= may_fault(operand, deciding);
                is_conditional |= matches!(operator, Operator::And | Operator::Or | Operator::Implies);
                if matches!(operator, Operator::Div | Operator::Rem) && !matches!(operand, Term::Number(1..)) {
                    may = true;
                    deciding.extend(operand.places());
                }
            }
        }
        Term::Choose(parts) => {
            parts.iter().for_each(|part| may |= may_fault(part, deciding));
            is_conditional = true;
        }
        _ => {
            may = true;
            is_conditional = true;
        }
    }
    // Any operand may be what keeps the faulty one from being evaluated.
    if may && is_conditional {
        deciding.extend(term.places());
    }
    may
}
