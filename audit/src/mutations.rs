//! Finds the small mutations that can be applied to a source file.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit, Stmt, UnOp};

use crate::source::{self, Source, range};

/// Names and operators that are easily confused. Each is mutated to its neighbors in its list.
const CONFUSIONS: &[&[&str]] = &[
    &["==", "!="],
    &["<", "<="],
    &[">", ">="],
    &["+", "-"],
    &["*", "/"],
    &["&&", "||"],
    &["&", "|"],
    &["<<", ">>"],
    &["lhs", "rhs"],
    &["a", "b"],
    &["x", "y"],
    &["all", "any"],
    &["min", "max"],
    &["first", "last"],
    &["signed", "unsigned"],
    &["sub", "add", "mul"],
    &["and", "or", "xor"],
    &["sdiv", "udiv"],
    &["srem", "urem"],
    &["ashr", "lshr", "shl"],
    &["is_some", "is_none"],
    &["is_some_and", "is_none_or"],
    &["is_one", "is_zero", "is_all_ones"],
    &["resize_signed", "resize_unsigned"],
    &["true_value", "false_value"],
    &["true_dest", "false_dest"],
    &["if_true", "if_false"],
    &["lower_bound", "upper_bound"],
    &["before", "after"],
    &["Eq", "Ne"],
    &["Sle", "Slt", "Ult", "Ule"],
    &["Sge", "Sgt", "Ugt", "Uge"],
    &["NSW", "NUW"],
    &["ExtSI", "ExtUI"],
    &["SExt", "ZExt"],
    &["SubI", "AddI", "MulI"],
    &["AndI", "OrI", "XOrI"],
    &["DivSI", "DivUI"],
    &["RemSI", "RemUI"],
    &["ShRSI", "ShRUI", "ShLI"],
    &["DivByZero", "Overflow", "Shift", "Bounds"],
];

/// The text that replaces a deleted statement.
pub const DELETED: &str = "()";

/// The range of an expression, and the text that replaces it.
pub struct Mutation {
    pub place: Range<usize>,
    pub text: String,
}

pub fn of(source: &Source) -> Vec<Mutation> {
    let mut finder = Finder { text: &source.text, found: Vec::new() };
    finder.visit_file(&source.syntax);
    finder.found
}

struct Finder<'a> {
    text: &'a str,
    found: Vec<Mutation>,
}

impl<'a> Finder<'a> {
    fn text(&self, node: &impl Spanned) -> &'a str {
        &self.text[range(node)]
    }

    /// Adds the mutation that replaces `part` of `whole` with `new`.
    fn replace(&mut self, whole: &Expr, part: Range<usize>, new: &str) {
        let place = range(whole);
        let text =
            [&self.text[place.start..part.start], new, &self.text[part.end..place.end]].concat();
        // A condition that binds a name cannot be wrapped in the hook's `if`.
        if !self.text(whole).contains("let ") {
            self.found.push(Mutation { place, text });
        }
    }

    fn replace_all(&mut self, whole: &Expr, new: &str) {
        self.replace(whole, range(whole), new);
    }

    fn confuse(&mut self, whole: &Expr, word: &impl Spanned) {
        for pair in CONFUSIONS.iter().flat_map(|group| group.windows(2)) {
            if let Some(index) = pair.iter().position(|&it| it == self.text(word)) {
                self.replace(whole, range(word), pair[1 - index]);
            }
        }
    }

    fn confuse_path(&mut self, whole: &Expr, path: &Expr) {
        if let Expr::Path(it) = path {
            it.path.segments.iter().for_each(|segment| self.confuse(whole, &segment.ident));
        }
    }

    fn swap_neighbors<'e>(&mut self, whole: &Expr, items: impl IntoIterator<Item = &'e Expr>) {
        for pair in Vec::from_iter(items).windows(2) {
            let (first, second) = (self.text(pair[0]), self.text(pair[1]));
            if first != second && !["rw", "f", "module"].contains(&first) {
                let both = range(pair[0]).start..range(pair[1]).end;
                self.replace(whole, both, &format!("{second}, {first}"));
            }
        }
    }

    fn force(&mut self, condition: &Expr) {
        ["true", "false"].into_iter().for_each(|value| self.replace_all(condition, value));
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_expr(&mut self, whole: &Expr) {
        match whole {
            Expr::Binary(it) => {
                self.confuse(whole, &it.op);
                if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) {
                    self.replace_all(whole, self.text(&it.left));
                    self.replace_all(whole, self.text(&it.right));
                }
            }
            Expr::Unary(it) if !matches!(it.op, UnOp::Deref(_)) => {
                self.replace_all(whole, self.text(&it.expr));
            }
            Expr::Lit(it) => match &it.lit {
                Lit::Bool(it) => self.replace_all(whole, &(!it.value).to_string()),
                Lit::Int(it) if let Ok(number) = it.base10_parse::<u64>() => {
                    self.replace_all(whole, &(number ^ 1).to_string());
                }
                _ => {}
            },
            Expr::If(it) => self.force(&it.cond),
            Expr::Path(_) => self.confuse_path(whole, whole),
            Expr::Array(it) => self.swap_neighbors(whole, &it.elems),
            Expr::Tuple(it) => self.swap_neighbors(whole, &it.elems),
            Expr::Call(it) => {
                self.confuse_path(whole, &it.func);
                self.swap_neighbors(whole, &it.args);
                return it.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            // A pattern's metadata does not affect how it rewrites.
            Expr::MethodCall(it) if it.method == "generates" || it.method == "example" => {
                return self.visit_expr(&it.receiver);
            }
            Expr::MethodCall(it) => {
                self.confuse(whole, &it.method);
                self.swap_neighbors(whole, &it.args);
                if ["filter", "with", "attributes", "rev", "skip"]
                    .iter()
                    .any(|name| it.method == name)
                {
                    self.replace_all(whole, self.text(&it.receiver));
                }
                if it.method == "then" || it.method == "then_some" {
                    self.replace_all(&it.receiver, "true");
                }
            }
            _ => {}
        }
        visit::visit_expr(self, whole);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Stmt::Expr(
            it @ (Expr::Call(_) | Expr::MethodCall(_) | Expr::Try(_) | Expr::Assign(_)),
            Some(_),
        ) = statement
        {
            self.replace_all(it, DELETED);
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        arm.guard.iter().for_each(|(_, guard)| self.force(guard));
        arm.guard.iter().map(|it| &it.1).chain([&arm.body]).for_each(|it| self.visit_expr(it));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        source::items(call).iter().for_each(|item| self.visit_expr(item));
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        if source::takes_hooks(&function.sig) {
            self.visit_block(&function.block);
        }
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        if source::takes_hooks(&function.sig) {
            self.visit_block(&function.block);
        }
    }

    // Nothing in these is computed while a pattern runs.
    fn visit_item_const(&mut self, _: &syn::ItemConst) {}
    fn visit_impl_item_const(&mut self, _: &syn::ImplItemConst) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_slip_is_made() {
        let text = "fn f() { if p && !q { rw.add(lhs, 1); } }";
        let found = of(&Source::new(String::new(), text.into()).unwrap());
        let found: Vec<&str> = found.iter().map(|it| &*it.text).collect();
        let expected = [
            "true",
            "false",
            "p || !q",
            "p",
            "!q",
            "q",
            DELETED,
            "rw.sub(lhs, 1)",
            "rw.mul(lhs, 1)",
            "rw.add(1, lhs)",
            "rhs",
            "0",
        ];
        assert_eq!(found, expected);
    }
}
