//! What an edit may put into one body: its variables by sort, and the conditions and statements that it already has.

use super::{spell, spell_truth};
use modelmend_core::model::outline::{Body, Dialect, Expression, Operator, Outline, Shape, Sort, StatementKind};
use modelmend_core::sort::{Order, gather};
use modelmend_core::source::Sources;
use std::collections::BTreeMap;

/// A range up to this size is tried value by value.
const SMALL_RANGE: i64 = 8;

pub struct Vocabulary {
    dialect: Dialect,
    enums: Vec<Vec<String>>,
    sorts: BTreeMap<String, Sort>,
    /// Variables as they can be written here, such as `turn` and `flag[i]`.
    pub references: BTreeMap<String, Reference>,
    /// Conditions without connectives. Those that the body already has are `true`.
    pub conditions: BTreeMap<String, bool>,
    /// Statements for Promela. Those that the body already has are `true`.
    pub statements: BTreeMap<String, bool>,
    /// The numbers that each variable is compared with or given, anywhere.
    numbers: BTreeMap<String, Vec<i64>>,
}

pub struct Reference {
    pub name: String,
    pub sort: Sort,
    pub is_used: bool,
}

impl Vocabulary {
    pub fn of_each_body(outline: &Outline, sources: &Sources) -> Vec<Vocabulary> {
        let (sorts, numbers) = survey(outline);
        let of = |body: &Body| {
            let mut words = Vocabulary {
                dialect: outline.dialect,
                enums: outline.enums.clone(),
                sorts: sorts.clone(),
                references: BTreeMap::new(),
                conditions: BTreeMap::new(),
                statements: BTreeMap::new(),
                numbers: numbers.clone(),
            };
            words.sorts.extend(body.declared.iter().map(|declared| (declared.name.clone(), declared.sort)));
            words.collect(body, sources);
            words.invent();
            words
        };
        outline.bodies.iter().map(of).collect()
    }

    fn collect(&mut self, body: &Body, sources: &Sources) {
        for declared in body.declared.iter().filter(|declared| !declared.is_array) {
            let reference = Reference { name: declared.name.clone(), sort: declared.sort, is_used: false };
            self.references.insert(declared.name.clone(), reference);
        }
        for statement in body.all_statements() {
            if let StatementKind::Assign { .. } | StatementKind::Count { .. } | StatementKind::Transfer { .. } =
                statement.kind
            {
                self.statements.insert(sources.quote(statement.span), true);
            }
            for part in statement.terms().into_iter().flat_map(Expression::parts) {
                if let Some((name, &sort)) = part.name().and_then(|name| self.sorts.get_key_value(name)) {
                    let reference = Reference { name: name.clone(), sort, is_used: true };
                    self.references.insert(sources.quote(part.span), reference);
                }
                if is_comparison(part) && part.span.range().len() < 80 {
                    self.conditions.insert(sources.quote(part.span), true);
                }
            }
        }
    }

    /// Adds the plainest tests and assignments of each variable.
    fn invent(&mut self) {
        let mut conditions = Vec::new();
        let mut statements = Vec::new();
        for (text, reference) in &self.references {
            let values = self.values(&reference.name, reference.sort);
            if reference.sort == Sort::Truth {
                conditions.extend([(text.clone(), reference.is_used), (format!("!{text}"), reference.is_used)]);
            } else {
                let operators = [Operator::Eq, Operator::Ne].map(|operator| spell(self.dialect, operator));
                let operators = &operators[..if values.len() == 2 { 1 } else { 2 }];
                conditions.extend(
                    values
                        .iter()
                        .flat_map(|value| operators.iter().map(move |op| (format!("{text} {op} {value}"), false))),
                );
            }
            statements.extend(values.iter().map(|value| (format!("{text} = {value}"), false)));
            if let Sort::Number(_) = reference.sort {
                statements.extend([(format!("{text}++"), false), (format!("{text}--"), false)]);
            }
        }
        for (found, known) in [(conditions, &mut self.conditions), (statements, &mut self.statements)] {
            found.into_iter().for_each(|(text, is_used)| *known.entry(text).or_default() |= is_used);
        }
    }

    /// The constants that a variable may sensibly be given.
    pub fn values(&self, name: &str, sort: Sort) -> Vec<String> {
        match sort {
            Sort::Truth => [false, true].map(|value| spell_truth(self.dialect, value).to_string()).into(),
            Sort::Symbol(index) => self.enums[index].clone(),
            Sort::Number(Some((low, high))) if high.saturating_sub(low) < SMALL_RANGE => {
                (low..=high).map(|value| value.to_string()).collect()
            }
            Sort::Number(bounds) => {
                let mut numbers = self.numbers.get(name).cloned().unwrap_or_default();
                numbers.truncate(SMALL_RANGE as usize);
                numbers.extend(bounds.map_or([0, 1], |(low, high)| [low, high]));
                numbers.order();
                numbers.dedup();
                numbers.iter().map(i64::to_string).collect()
            }
            Sort::Channel => Vec::new(),
        }
    }

    /// The name and sort of the variable that a term is.
    pub fn variable<'a>(&self, term: &'a Expression) -> Option<(&'a str, Sort)> {
        let name = term.bare().name()?;
        Some((name, *self.sorts.get(name)?))
    }

    /// The other members of the types that have this symbol.
    pub fn siblings(&self, symbol: &str) -> Vec<&String> {
        let mut all: Vec<&String> =
            self.enums.iter().filter(|members| members.iter().any(|member| member == symbol)).flatten().collect();
        all.order();
        all.dedup();
        all
    }

    pub fn are_alike(&self, a: Sort, b: Sort) -> bool {
        match (a, b) {
            (Sort::Number(_), Sort::Number(_)) => true,
            (Sort::Symbol(a), Sort::Symbol(b)) => self.enums[a].iter().any(|member| self.enums[b].contains(member)),
            _ => a == b,
        }
    }
}

pub fn is_comparison(term: &Expression) -> bool {
    use Operator::{Eq, Ge, Gt, In, Le, Lt, Ne};
    matches!(term.operator(), Some(Eq | Ne | Lt | Le | Gt | Ge | In))
}

/// The sort of every name, declared or guessed from its use, and the numbers that each one meets.
fn survey(outline: &Outline) -> (BTreeMap<String, Sort>, BTreeMap<String, Vec<i64>>) {
    let declared = outline.bodies.iter().flat_map(|body| &body.declared);
    let mut sorts: BTreeMap<String, Sort> = gather(declared.map(|declared| (declared.name.clone(), declared.sort)));
    let mut numbers: BTreeMap<String, Vec<i64>> = BTreeMap::new();
    let symbol = |name: &str| outline.enums.iter().position(|members| members.iter().any(|member| member == name));
    let sort_of = |term: &Expression| match (&term.shape, term.operator()) {
        (Shape::Truth(_) | Shape::Not, _) | (_, Some(Operator::And | Operator::Or | Operator::Logical)) => {
            Some(Sort::Truth)
        }
        (Shape::Number(_), _) | (_, Some(Operator::Add | Operator::Sub | Operator::Mul | Operator::Rem)) => {
            Some(Sort::Number(None))
        }
        (Shape::Name(name), _) => symbol(name).map(Sort::Symbol),
        _ => is_comparison(term).then_some(Sort::Truth),
    };
    let mut guesses = Vec::new();
    for statement in outline.bodies.iter().flat_map(Body::all_statements) {
        let mut pairs = Vec::new();
        if let StatementKind::Assign { target, value, .. } = &statement.kind {
            pairs.push((target, value.bare()));
        }
        for part in statement.terms().into_iter().flat_map(Expression::parts) {
            match &part.operands[..] {
                [left, right] if is_comparison(part) => {
                    pairs.extend([(left.bare(), right.bare()), (right.bare(), left.bare())])
                }
                operands if sort_of(part) == Some(Sort::Truth) => {
                    pairs.extend(operands.iter().map(|operand| (operand.bare(), part)))
                }
                _ => {}
            }
        }
        for (name, other) in pairs.into_iter().filter_map(|(term, other)| Some((term.name()?, other))) {
            guesses.extend(sort_of(other).filter(|_| symbol(name).is_none()).map(|sort| (name, sort)));
            if let Shape::Number(value) = other.shape {
                let known = numbers.entry(name.into()).or_default();
                known.extend((!known.contains(&value)).then_some(value));
            }
        }
    }
    for (name, sort) in guesses {
        sorts.entry(name.into()).or_insert(sort);
    }
    for (parameter, argument) in &outline.aliases {
        if let Some(&sort) = sorts.get(argument) {
            sorts.entry(parameter.clone()).or_insert(sort);
        }
    }
    (sorts, numbers)
}
