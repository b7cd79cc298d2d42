//! Names in nested scopes, where an inner name hides an outer one.

use std::collections::HashMap;

pub struct Scopes<'s, T> {
    meanings: HashMap<&'s str, Vec<T>>,
    declared: Vec<&'s str>,
}

impl<'s, T> Scopes<'s, T> {
    pub fn new() -> Self {
        Self { meanings: HashMap::new(), declared: Vec::new() }
    }

    pub fn declare(&mut self, name: &'s str, meaning: T) {
        self.meanings.entry(name).or_default().push(meaning);
        self.declared.push(name);
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.meanings.get(name)?.last()
    }

    /// Opens a scope, which lasts until the result is passed to [`Self::leave`].
    pub fn enter(&self) -> usize {
        self.declared.len()
    }

    pub fn leave(&mut self, scope: usize) {
        for name in self.declared.drain(scope..) {
            self.meanings.entry(name).or_default().pop();
        }
    }
}
