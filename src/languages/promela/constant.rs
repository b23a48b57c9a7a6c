//! Constant expressions, such as array lengths and channel capacities.

use super::syntax::{Expr, ExprKind, Operator, Unary};
use modelmend_core::source::{Code, Diagnostic};

/// `known` gives the values of the names that may appear.
pub fn constant(expr: &Expr, known: &dyn Fn(&str) -> Option<i32>) -> Result<i32, Diagnostic> {
    let not_constant = || Diagnostic::error(Code::NotConstant, expr.span, "This must be a constant.");
    Ok(match &expr.kind {
        ExprKind::Number(value) => *value,
        ExprKind::Reference(reference) => reference.bare().and_then(known).ok_or_else(not_constant)?,
        ExprKind::Unary(Unary::Not, operand) => (constant(operand, known)? == 0).into(),
        ExprKind::Unary(Unary::Negate, operand) => constant(operand, known)?.wrapping_neg(),
        ExprKind::Unary(Unary::Complement, operand) => !constant(operand, known)?,
        ExprKind::Choose(parts) => constant(&parts[if constant(&parts[0], known)? != 0 { 1 } else { 2 }], known)?,
        ExprKind::Chain(first, links) => {
            let mut a = constant(first, known)?;
            for link in links {
                if matches!((link.operator, a != 0), (Operator::And, false) | (Operator::Or, true)) {
                    return Ok((a != 0).into());
                }
                let b = constant(&link.operand, known)?;
                if matches!(link.operator, Operator::Div | Operator::Rem) && b == 0 {
                    return Err(Diagnostic::error(Code::Division, link.span, "This divides by zero."));
                }
                a = apply(link.operator, a, b).ok_or_else(not_constant)?;
            }
            a
        }
        _ => return Err(not_constant()),
    })
}

/// `None` for a division by zero, and for the operators of formulas.
pub fn apply(operator: Operator, a: i32, b: i32) -> Option<i32> {
    Some(match operator {
        Operator::And => (a != 0 && b != 0).into(),
        Operator::Or => (a != 0 || b != 0).into(),
        Operator::BitOr => a | b,
        Operator::BitXor => a ^ b,
        Operator::BitAnd => a & b,
        Operator::Eq => (a == b).into(),
        Operator::Ne => (a != b).into(),
        Operator::Lt => (a < b).into(),
        Operator::Le => (a <= b).into(),
        Operator::Gt => (a > b).into(),
        Operator::Ge => (a >= b).into(),
        Operator::Shl => a.wrapping_shl(b as u32),
        Operator::Shr => a.wrapping_shr(b as u32),
        Operator::Add => a.wrapping_add(b),
        Operator::Sub => a.wrapping_sub(b),
        Operator::Mul => a.wrapping_mul(b),
        Operator::Div if b != 0 => a.wrapping_div(b),
        Operator::Rem if b != 0 => a.wrapping_rem(b),
        _ => return None,
    })
}
