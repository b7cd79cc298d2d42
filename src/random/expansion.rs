//! Generates one function from a [`Grammar`].

use indexmap::{IndexMap, IndexSet};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::grammar::{DEEPEST, Grammar, OUTER, Part, STATEMENT};
use super::literals::literal;

/// The usual limit on parameters, which keeps the inputs few enough to run them all.
const USUAL_PARAMETERS: usize = 3;
const DEEPEST_REGION: usize = 3;
/// An expansion that takes more steps is abandoned, since the grammar may never terminate.
const MOST_STEPS: usize = 5_000;

/// A value in scope. Its type may end in a tag such as `/dim`, which a use can ask for.
struct Known {
    name: String,
    ty: String,
    is_used: bool,
}

/// The state of the statement being expanded.
#[derive(Default)]
struct Statement {
    number: usize,
    /// The expansion of each capitalized rule, which stays the same within a statement.
    fixed: IndexMap<String, String>,
    results: Vec<Known>,
}

struct Expansion<'a> {
    grammar: &'a Grammar,
    name: &'a str,
    random: SmallRng,
    /// `$T`, `$W`, `$F` and `$G`.
    types: [String; 4],
    parameters: Vec<(String, String)>,
    /// The lines to put at the start of the function. `symbols` has the lines to put outside of it.
    constants: String,
    symbols: IndexSet<String>,
    scope: Vec<Known>,
    statement: Statement,
    regions: usize,
    depth: usize,
    steps: usize,
}

impl Grammar {
    /// Generates a function called `name` and the symbols that it uses. The result may be invalid
    /// IR.
    pub(crate) fn function(&self, name: &str, seed: u64, widths: &[u32]) -> Option<String> {
        let mut random = SmallRng::seed_from_u64(seed);
        let mut position = || random.random_range(0..widths.len());
        let narrow = position().min(position());
        let wide = widths[narrow + 1..].choose(&mut random).filter(|_| random.random());
        let (narrow, wide) = (widths[narrow], wide.copied().unwrap_or(2 * widths[narrow]));
        let floats = [["f16", "f32"], ["bf16", "f32"], ["f16", "f64"], ["f32", "f64"]];
        let [float, double] = *floats.choose(&mut random)?;
        let expansion = Expansion {
            grammar: self,
            name,
            random,
            types: [format!("i{narrow}"), format!("i{wide}"), float.into(), double.into()],
            parameters: Vec::new(),
            constants: String::new(),
            symbols: IndexSet::new(),
            scope: Vec::new(),
            statement: Statement::default(),
            regions: 0,
            depth: 0,
            steps: 0,
        };
        expansion.function()
    }
}

fn untagged(ty: &str) -> &str {
    ty.split_once('/').map_or(ty, |(ty, _)| ty)
}

impl Expansion<'_> {
    fn function(mut self) -> Option<String> {
        let has_outer = self.grammar.rules.get(OUTER).is_some_and(|it| !it.is_empty());
        let mut body = String::new();
        for _ in 0..self.random.random_range(1..=5) {
            body += &self.statement(|this| this.rule(if has_outer { OUTER } else { STATEMENT }))?;
        }
        let unused = self.scope.iter().filter(|it| !it.is_used && !it.ty.starts_with("memref"));
        let (names, types): (Vec<_>, Vec<_>) =
            unused.map(|it| (&*it.name, untagged(&it.ty))).unzip();
        let (names, types) = (names.join(", "), types.join(", "));
        let returned = if names.is_empty() { names } else { format!("{names} : {types}") };
        let parameters = self.parameters.iter().map(|(name, ty)| format!("{name}: {ty}"));
        Some(format!(
            "{}func.func @{}({}) -> ({types}) {{\n{}{body}return {returned}\n}}\n",
            String::from_iter(self.symbols),
            self.name,
            Vec::from_iter(parameters).join(", "),
            self.constants,
        ))
    }

    fn statement(&mut self, expand: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        let inner = Statement { number: self.steps, ..Statement::default() };
        let outer = std::mem::replace(&mut self.statement, inner);
        let text = expand(self)?;
        self.scope.extend(std::mem::replace(&mut self.statement, outer).results);
        Some(text + "\n")
    }

    fn rule(&mut self, name: &str) -> Option<String> {
        if let Some(text) = self.statement.fixed.get(name) {
            return Some(text.clone());
        }
        let alternatives = &self.grammar.rules[name];
        let total: u64 = alternatives.iter().map(|it| u64::from(it.weight)).sum();
        let mut left = self.random.random_range(0..total.max(1));
        let mut passed = alternatives
            .iter()
            .skip_while(|it| left.checked_sub(it.weight.into()).map(|rest| left = rest).is_some());
        let text = self.expand(&passed.next()?.parts)?;
        if name.starts_with(|c: char| c.is_ascii_uppercase()) {
            self.statement.fixed.insert(name.to_owned(), text.clone());
        }
        Some(text)
    }

    fn expand(&mut self, parts: &[Part]) -> Option<String> {
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        if self.steps > MOST_STEPS || self.depth > DEEPEST {
            return None;
        }
        let texts = parts.iter().map(|part| match part {
            Part::Text(text) => Some(text.clone()),
            Part::Local(name) => Some(format!("{name}_{}", self.statement.number)),
            Part::Call(name, arguments) => self.call(name, arguments),
            Part::Choice(options) => {
                options.choose(&mut self.random).and_then(|it| self.expand(it))
            }
        });
        let text = texts.collect();
        self.depth -= 1;
        text
    }

    fn call(&mut self, name: &str, arguments: &[Vec<Part>]) -> Option<String> {
        if name == "new" {
            return self.statement(|this| this.expand(&arguments[0]));
        }
        let first = arguments.first().map_or(Some(String::new()), |it| self.expand(it))?;
        let first = first.trim();
        match name {
            "T" | "W" | "F" | "G" => Some(self.types["TWFG".find(name)?].clone()),
            "id" => Some(format!("{}_{}", self.name, self.statement.number)),
            "use" => self.operand(first),
            "const" => self.constant(first, first),
            "param" => Some(self.parameter(first)),
            "literal" => literal(first, &mut self.random),
            "top" => {
                self.symbols.insert(format!("{first}\n"));
                Some(String::new())
            }
            "entry" => {
                self.constants += &format!("{first}\n");
                Some(String::new())
            }
            "def" => {
                let ty = self.expand(&arguments[1])?.trim().to_owned();
                self.statement.results.push(Known { name: first.to_owned(), ty, is_used: false });
                // `%r#1` is defined by the text for `%r`, so it needs no text of its own.
                Some(if first.contains('#') { String::new() } else { first.to_owned() })
            }
            "in" => self.region(first, &arguments[1]),
            "body" => {
                let count =
                    self.random.random_range(0..=DEEPEST_REGION.saturating_sub(self.regions));
                (0..count).map(|_| self.statement(|this| this.rule(STATEMENT))).collect()
            }
            _ => self.rule(name),
        }
    }

    /// Expands `parts` in a new scope that defines each `name:type` in `bound`.
    fn region(&mut self, bound: &str, parts: &[Part]) -> Option<String> {
        let outer = self.scope.len();
        for pair in bound.split_whitespace() {
            let (name, ty) = pair.split_once(':')?;
            self.scope.push(Known { name: name.to_owned(), ty: ty.to_owned(), is_used: false });
        }
        self.regions += 1;
        let text = self.expand(parts);
        self.regions -= 1;
        self.scope.truncate(outer);
        text
    }

    /// Picks an operand of type `ty`. Prefers a value that is still unused, so that ops form
    /// chains.
    fn operand(&mut self, ty: &str) -> Option<String> {
        let mut fitting: Vec<_> =
            self.scope.iter_mut().filter(|it| it.ty == ty || untagged(&it.ty) == ty).collect();
        let fresh =
            fitting.iter().rposition(|it| !it.is_used).filter(|_| self.random.random_ratio(3, 4));
        let is_tagged = untagged(ty) != ty;
        if !fitting.is_empty() && (fresh.is_some() || is_tagged || self.random.random_ratio(1, 3)) {
            let position = fresh.unwrap_or_else(|| self.random.random_range(0..fitting.len()));
            fitting[position].is_used = true;
            return Some(fitting[position].name.clone());
        }
        let constant = match is_tagged {
            true => self.constant(untagged(ty), if untagged(ty) == "index" { "i3" } else { ty }),
            false => self.random.random_ratio(1, 2).then(|| self.constant(ty, ty)).flatten(),
        };
        Some(constant.unwrap_or_else(|| self.parameter(untagged(ty))))
    }

    /// A constant of type `ty`, in the range of the type `range`.
    fn constant(&mut self, ty: &str, range: &str) -> Option<String> {
        let (name, value) = (format!("%c{}", self.steps), literal(range, &mut self.random)?);
        self.steps += 1;
        self.constants += &format!("{name} = arith.constant {value} : {ty}\n");
        Some(name)
    }

    fn parameter(&mut self, ty: &str) -> String {
        let fitting: Vec<_> = self.parameters.iter().filter(|it| it.1 == ty).collect();
        // Many passes assume that memref arguments do not alias, so use only one of each type.
        let has_enough = self.parameters.len() >= USUAL_PARAMETERS || ty.starts_with("memref");
        match fitting.choose(&mut self.random) {
            Some((name, _)) if has_enough || self.random.random() => name.clone(),
            _ => {
                let name = format!("%arg{}", self.parameters.len());
                self.parameters.push((name.clone(), ty.to_owned()));
                name
            }
        }
    }
}
