//! Replaces each call of an inline by its body, with the arguments' tokens in place of the parameters.

use super::{arguments, check_depth, parameters, symbol, wrong_count};
use modelmend_core::source::lex::{Kind, Token};
use modelmend_core::source::limits::Allowance;
use modelmend_core::source::{Code, Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A token that no one can type. It has the span of a call, and the body follows it in braces.
pub const INLINE_CALL: &str = "an inline's call";
/// Stands for the `=` of `x = call()`.
pub const INLINE_RESULT: &str = "an inline's result";

/// The definition of an inline.
struct Inline {
    parameters: Vec<Token>,
    /// With its braces.
    body: Vec<Token>,
}

/// The inlines that are defined so far, and the tokens with their calls replaced.
#[derive(Default)]
struct Expander {
    inlines: FxHashMap<Rc<str>, Rc<Inline>>,
    /// Those whose bodies are being read.
    open: Vec<Rc<str>>,
    allowance: Allowance,
    out: Vec<Token>,
    /// How many braces are open in `out`.
    depth: usize,
    /// The names of the global arrays in `out`.
    arrays: FxHashSet<Rc<str>>,
    /// What SPIN would refuse, once for each place.
    objections: FxHashMap<Span, &'static str>,
}

pub fn expand(
    tokens: Vec<Token>,
    allowance: Allowance,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Token>, Diagnostic> {
    if !tokens.iter().any(|token| token.is("inline")) {
        return Ok(tokens);
    }
    let mut expander = Expander { allowance, ..Expander::default() };
    expander.scan(&tokens)?;
    let warn = |(span, message)| Diagnostic::warning(Code::NotPortable, span, message);
    warnings.extend(expander.objections.into_iter().map(warn));
    Ok(expander.out)
}

/// Why SPIN would refuse `argument` for the parameter with which `uses` starts, if it would.
fn objection(inline: &Inline, uses: &[Token], argument: &[&Token]) -> Option<&'static str> {
    let parameter = &uses[0].text;
    let is_indexed = uses.get(1).is_some_and(|next| next.is("["));
    let is_parameter = |name: &Token| inline.parameters.iter().any(|other| name.is(&other.text));
    let is_field = |pair: &[&Token]| pair.iter().any(|it| it.is(".")) && pair.iter().any(|it| it.is(parameter));
    match argument {
        [.., last] if is_indexed && last.kind == Kind::Name => {
            Some("SPIN 6.5.2 does not let an inline take a whole array. Put the array in a typedef.")
        }
        [name] if is_parameter(name) && !name.is(parameter) => {
            Some("SPIN refuses an argument that has the name of another of the inline's parameters.")
        }
        _ if argument.windows(2).any(is_field) => {
            Some("SPIN refuses a record or a field that has its parameter's name.")
        }
        _ => None,
    }
}

impl Expander {
    fn scan(&mut self, mut rest: &[Token]) -> Result<(), Diagnostic> {
        while let [first, tail @ ..] = rest {
            rest = match (self.inlines.get(&first.text), tail) {
                _ if first.is("inline") => self.define(first, tail)?,
                (Some(inline), [open, tail @ ..]) if first.kind == Kind::Name && open.is("(") => {
                    self.call(first, &inline.clone(), tail)?
                }
                _ => {
                    if self.depth == 0 && tail.first().is_some_and(|next| next.is("[")) {
                        self.arrays.insert(first.text.clone());
                    }
                    self.depth = (self.depth + usize::from(first.is("{"))).saturating_sub(first.is("}").into());
                    self.out.push(first.clone());
                    tail
                }
            };
        }
        Ok(())
    }

    fn define<'a>(&mut self, keyword: &Token, rest: &'a [Token]) -> Result<&'a [Token], Diagnostic> {
        let malformed = || Diagnostic::error(Code::Syntax, keyword.span, "Expected `inline name(parameters) { ... }`.");
        let [name, open, rest @ ..] = rest else { return Err(malformed()) };
        if name.kind != Kind::Name || !open.is("(") {
            return Err(malformed());
        }
        let (parameters, rest) = parameters(name, rest)?;
        if parameters.iter().any(|parameter| self.arrays.contains(&parameter.text)) {
            self.objections.insert(name.span, "SPIN refuses a parameter that has the name of a global array.");
        }
        let brace = rest.first().filter(|brace| brace.is("{")).ok_or_else(malformed)?;
        let mut depth = 0;
        let last = rest.iter().position(|token| {
            depth += i32::from(token.is("{")) - i32::from(token.is("}"));
            depth == 0
        });
        let last = last.ok_or_else(|| Diagnostic::error(Code::Syntax, brace.span, "This `{` is never closed."))?;
        let (body, rest) = rest.split_at(last + 1);
        if self.inlines.insert(name.text.clone(), Rc::new(Inline { parameters, body: body.to_vec() })).is_some() {
            self.objections.insert(name.span, "SPIN does not let an inline be defined twice.");
        }
        if self.depth > 0 {
            self.objections.insert(keyword.span, "SPIN wants an inline defined outside every process.");
        }
        Ok(rest)
    }

    fn call<'a>(&mut self, name: &Token, inline: &Inline, rest: &'a [Token]) -> Result<&'a [Token], Diagnostic> {
        let mut rest = rest.iter();
        let (given, close) = arguments(name, || rest.next())?;
        let span = name.span.to(close);
        if given.len() != inline.parameters.len() {
            return Err(wrong_count(&name.text, span, inline.parameters.len(), given.len()));
        }
        if self.open.contains(&name.text) {
            let message = format!("The inline `{}` calls itself, so its expansion would never end.", name.text);
            return Err(Diagnostic::error(Code::Recursion, span, message));
        }
        check_depth(self.open.len(), span)?;
        let mut body = Vec::with_capacity(inline.body.len());
        for (index, token) in inline.body.iter().enumerate() {
            let argument =
                inline.parameters.iter().position(|parameter| token.is(&parameter.text)).map(|at| &given[at]);
            self.allowance.spend(1 + argument.map_or(0, Vec::len), "tokens", span)?;
            let Some(argument) = argument else {
                body.push(token.clone());
                continue;
            };
            if let Some(message) = objection(inline, &inline.body[index..], argument) {
                self.objections.insert(span, message);
            }
            body.extend(argument.iter().map(|&part| Token { span: token.span, ..part.clone() }));
        }
        if let Some(equals) = self.out.last_mut().filter(|last| last.is("=")) {
            equals.text = INLINE_RESULT.into();
        }
        self.out.push(symbol(INLINE_CALL, span));
        self.open.push(name.text.clone());
        self.scan(&body)?;
        self.open.pop();
        Ok(rest.as_slice())
    }
}
