//! Declarations: types become rows of cells, and variables get their place among them.

use super::{Resolved, Resolver, declared_twice};
use crate::promela::layout::too_large;
use crate::promela::program::{Buffer, Cell, Look, Scalar, Storage, Variable, VariableId};
use crate::promela::syntax::{Declaration, Declarator, Initialiser, Name, Type};
use modelmend_core::source::{Code, Diagnostic, Span, limits};
use rustc_hash::FxHashMap;
use std::rc::Rc;

const PREDEFINED: [&str; 6] = ["_", "_pid", "_nr_pr", "_last", "_priority", "np_"];

/// The type of a variable or a field.
#[derive(Clone)]
pub struct Shape {
    /// `None` if it is not an array.
    pub length: Option<u32>,
    pub element: Element,
}

/// A type that is not an array.
#[derive(Clone)]
pub enum Element {
    Scalar(Scalar),
    Record(Rc<Record>),
}

/// A typedef.
#[derive(Default)]
pub struct Record {
    /// Each with the index of its first cell.
    pub fields: FxHashMap<Rc<str>, (usize, Shape)>,
    pub storage: Storage,
    /// By cell, whether it is declared as a `bit` or a `bool`, however wide it is kept.
    is_bit: Vec<bool>,
    /// Whether it holds an array of records, at any depth.
    has_record_array: bool,
    depth: u32,
}

fn is_bit(ty: &Type) -> bool {
    matches!(&*ty.name.text, "bit" | "bool")
}

impl Element {
    pub fn size(&self) -> usize {
        match self {
            Element::Scalar(_) => 1,
            Element::Record(record) => record.storage.cells.len(),
        }
    }
}

fn append(storage: &mut Storage, mut more: Storage, span: Span) -> Resolved<()> {
    let first = storage.cells.len();
    storage.channels.extend(more.channels.into_iter().map(|(cell, buffer)| (first + cell, buffer)));
    storage.cells.append(&mut more.cells);
    if storage.cells.len() > limits::STATE_SLOTS { Err(too_large(span)) } else { Ok(()) }
}

impl Resolver {
    pub(super) fn variable(&self, name: &str) -> Option<VariableId> {
        self.scopes.iter().rev().find_map(|(_, names)| names.get(name).copied())
    }

    /// Accounts for what a few tokens may stand for.
    pub(super) fn grow(&mut self, size: usize, span: Span) -> Resolved<()> {
        self.allowance.spend(size, "parts", span)
    }

    fn mtype_set(&mut self, set: Option<&Name>) -> usize {
        let name = set.map_or("".into(), |set| set.text.clone());
        *self.mtype_sets.entry(name).or_insert_with(|| {
            self.program.mtypes.push(Vec::new());
            self.program.mtypes.len() - 1
        })
    }

    pub(super) fn declare_mtypes(&mut self, set: Option<&Name>, names: &[Name]) -> Resolved<()> {
        let set = self.mtype_set(set);
        // SPIN numbers each list from its end.
        for name in names.iter().rev() {
            self.program.mtypes[set].push(name.text.clone());
            let value = self.program.mtypes[set].len();
            if value > 255 {
                return Err(Diagnostic::error(Code::Limit, name.span, "A set of mtypes may have up to 255 names."));
            }
            if self.mtype_values.insert(name.text.clone(), value as i32).is_some()
                || self.variable(&name.text).is_some()
            {
                return Err(declared_twice(name));
            }
        }
        Ok(())
    }

    pub(super) fn declare_record(&mut self, name: &Name, fields: &[Declaration]) -> Resolved<()> {
        let mut record = Record::default();
        for (declaration, field) in fields.iter().flat_map(|it| it.variables.iter().map(move |field| (it, field))) {
            if record.fields.contains_key(&field.name.text) {
                return Err(declared_twice(&field.name));
            }
            let (shape, storage) = self.lay_out(&declaration.ty, field, false)?;
            if let Element::Record(inner) = &shape.element {
                record.depth = record.depth.max(inner.depth + 1);
                record.has_record_array |= shape.length.is_some() || inner.has_record_array;
                record.is_bit.extend(inner.is_bit.iter().cycle().take(storage.cells.len()));
            }
            record.is_bit.resize(record.storage.cells.len() + storage.cells.len(), is_bit(&declaration.ty));
            record.fields.insert(field.name.text.clone(), (record.storage.cells.len(), shape));
            append(&mut record.storage, storage, field.span)?;
        }
        if record.fields.is_empty() {
            return Err(Diagnostic::error(Code::Syntax, name.span, "A typedef needs at least one field."));
        } else if record.depth >= limits::NESTING {
            let message = format!("Typedefs are nested more than {} levels deep, which is the limit.", limits::NESTING);
            return Err(Diagnostic::error(Code::Limit, name.span, message));
        }
        self.records.insert(name.text.clone(), Rc::new(record)).map_or(Ok(()), |_| Err(declared_twice(name)))
    }

    /// A variable that `is_late` gets its value from a statement, and not when its process starts.
    pub(super) fn declare(
        &mut self,
        declaration: &Declaration,
        declarator: &Declarator,
        is_late: bool,
    ) -> Resolved<VariableId> {
        let name = &declarator.name;
        let (shape, storage) = self.lay_out(&declaration.ty, declarator, is_late)?;
        let is_in_scope = self.scopes.last().is_some_and(|(_, names)| names.contains_key(&name.text));
        if is_in_scope || self.mtype_values.contains_key(&name.text) || PREDEFINED.contains(&&*name.text) {
            return Err(declared_twice(name));
        } else if self.variable(&name.text).is_some() {
            self.not_portable(name.span, format!("SPIN does not let this `{}` hide an outer one.", name.text));
        }
        let id = self.add_variable(name, shape, storage)?;
        self.program.variables[id].is_hidden = declaration.hidden;
        self.vet_variable(declaration, declarator, id);
        Ok(id)
    }

    pub(super) fn add_variable(&mut self, name: &Name, shape: Shape, storage: Storage) -> Resolved<VariableId> {
        let home = match self.current {
            Some(kind) => &mut self.program.proctypes[kind].locals,
            None => &mut self.program.globals,
        };
        let cells = home.cells.len()..home.cells.len() + storage.cells.len();
        append(home, storage, name.span)?;
        let id = self.program.variables.len();
        let text = name.text.clone();
        let span = name.span;
        let owner = self.current;
        let variable =
            Variable { name: text, span, owner, cells, is_hidden: false, is_written: false, is_watched: false };
        self.program.variables.push(variable);
        self.shapes.push(shape);
        if let Some((_, names)) = self.scopes.last_mut() {
            names.insert(name.text.clone(), id);
        }
        Ok(id)
    }

    /// `is_packed` is false where SPIN's verifier gives a bit a whole byte.
    fn element(&mut self, ty: &Type, bits: Option<u8>, is_packed: bool) -> Resolved<Element> {
        let bit = if is_packed { 1 } else { 8 };
        let (bits, signed, look) = match (&*ty.name.text, bits) {
            ("unsigned", Some(bits)) => (bits, false, Look::Number),
            ("unsigned", None) | (_, Some(_)) => {
                let message = "An `unsigned` needs a width, as in `unsigned n : 3`, and no other type takes one.";
                return Err(Diagnostic::error(Code::Type, ty.name.span, message));
            }
            ("bit", _) => (bit, false, Look::Number),
            ("bool", _) => (bit, false, Look::Truth),
            ("byte" | "pid", _) => (8, false, Look::Number),
            ("short", _) => (16, true, Look::Number),
            ("int", _) => (32, true, Look::Number),
            ("mtype", _) => (8, false, Look::Mtype(self.mtype_set(ty.set.as_ref()))),
            ("chan", _) => (32, true, Look::Channel),
            (name, _) => {
                let known =
                    self.records.keys().map(|name| &**name).chain(["bool", "byte", "short", "int", "mtype", "chan"]);
                let unknown = || Diagnostic::unknown_name(ty.name.span, name, known);
                return self.records.get(name).cloned().map(Element::Record).ok_or_else(unknown);
            }
        };
        Ok(Element::Scalar(Scalar { bits, signed, look }))
    }

    fn lay_out(&mut self, ty: &Type, declarator: &Declarator, is_late: bool) -> Resolved<(Shape, Storage)> {
        let Declarator { name, span, .. } = declarator;
        self.vet_declarator(declarator);
        let length =
            declarator.length.as_ref().map(|it| self.number_in(it, 1, limits::STATE_SLOTS as i32)).transpose()?;
        let bits = declarator.bits.as_ref().map(|bits| self.number_in(bits, 1, 31)).transpose()?;
        let element = self.element(ty, bits.map(|bits| bits as u8), length.is_none())?;
        let count = length.unwrap_or(1) as usize;
        if count.saturating_mul(element.size()) > limits::STATE_SLOTS {
            return Err(too_large(*span));
        }
        let mut values = Vec::new();
        let mut buffer = None;
        match (&declarator.initial, &element) {
            (None, _) => {}
            (Some(Initialiser::Value(_) | Initialiser::List(_)), Element::Record(_)) => {
                let message = "As in SPIN, this value is not used: a record's fields start as its typedef says.";
                self.diagnostics.push(Diagnostic::warning(Code::Unused, *span, message));
            }
            (Some(Initialiser::Channel { capacity, fields }), Element::Scalar(Scalar { look: Look::Channel, .. })) => {
                let capacity = self.number_in(capacity, 0, limits::STATE_SLOTS as i32)? as u32;
                buffer = Some(Rc::new(Buffer { capacity, fields: self.message_fields(fields)? }));
            }
            (Some(Initialiser::Value(_)), Element::Scalar(_)) if is_late => {}
            (Some(Initialiser::Value(value)), Element::Scalar(_)) => values.push(Rc::new(self.term(value)?)),
            (Some(Initialiser::List(list)), Element::Scalar(_)) if length.is_some() => {
                if let Some(extra) = list.get(count) {
                    let message = format!("`{}` has {count} elements, so this value is not used.", name.text);
                    self.diagnostics.push(Diagnostic::warning(Code::Unused, extra.span, message));
                }
                values = list.iter().map(|value| self.term(value).map(Rc::new)).collect::<Resolved<_>>()?;
            }
            _ => {
                return Err(Diagnostic::error(
                    Code::Type,
                    *span,
                    format!("This value does not fit the type of `{}`.", name.text),
                ));
            }
        }
        let mut storage = Storage::default();
        for index in 0..count {
            let name = if length.is_some() { format!("{}[{index}]", name.text) } else { name.text.to_string() };
            let first = storage.cells.len();
            match &element {
                Element::Scalar(scalar) => {
                    self.grow(1 + name.len() / 32, *span)?;
                    // A short list repeats its last value.
                    storage.cells.push(Cell {
                        name,
                        scalar: *scalar,
                        initial: values.get(index).or(values.last()).cloned(),
                    });
                    storage.channels.extend(buffer.clone().map(|buffer| (first, buffer)));
                }
                Element::Record(record) => {
                    for cell in &record.storage.cells {
                        self.grow(1 + (name.len() + cell.name.len()) / 32, *span)?;
                        storage.cells.push(Cell { name: format!("{name}.{}", cell.name), ..cell.clone() });
                    }
                    storage
                        .channels
                        .extend(record.storage.channels.iter().map(|(cell, it)| (first + cell, it.clone())));
                }
            }
        }
        Ok((Shape { length: length.map(|length| length as u32), element }, storage))
    }

    fn message_fields(&mut self, types: &[Type]) -> Resolved<Vec<Scalar>> {
        let mut fields = Vec::new();
        for ty in types {
            match self.element(ty, None, true)? {
                Element::Scalar(scalar) => fields.push((scalar, is_bit(ty))),
                Element::Record(record) => {
                    self.grow(record.storage.cells.len(), ty.name.span)?;
                    fields.extend(record.storage.cells.iter().zip(&record.is_bit).map(|(cell, is)| (cell.scalar, *is)));
                    if record.storage.cells.iter().any(|it| !it.scalar.signed && !matches!(it.scalar.bits, 1 | 8)) {
                        self.not_portable(ty.name.span, "SPIN does not let a message have an `unsigned` field.");
                    }
                    if record.has_record_array {
                        self.not_portable(ty.name.span, "SPIN does not let a message hold an array of records.");
                    }
                }
            }
        }
        // A bit gets a whole byte just if it is all of the message, whatever it has in its record.
        let bits = if fields.len() == 1 { 8 } else { 1 };
        Ok(fields.into_iter().map(|(scalar, is_bit)| if is_bit { Scalar { bits, ..scalar } } else { scalar }).collect())
    }

    /// A counter that no one can name. The loops of one block share it.
    pub(super) fn counter(&mut self, span: Span) -> Resolved<VariableId> {
        let name = Name { text: "(messages seen)".into(), span };
        if let Some(&known) = self.scopes.last().and_then(|(_, names)| names.get(&name.text)) {
            return Ok(known);
        }
        let cell = Cell { name: name.text.to_string(), scalar: Scalar::INT, initial: None };
        let shape = Shape { length: None, element: Element::Scalar(Scalar::INT) };
        self.add_variable(&name, shape, Storage { cells: vec![cell], channels: Vec::new() })
    }
}
