//! Random programs of `affine` loops over memrefs and their views. They use only upstream dialects,
//! so MLIR can lower them too. A `mod` keeps each subscript in bounds.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::programs::Generator;

/// The declaration of the function that these programs call to print. Whoever runs them must define
/// it.
pub const SHOW: &str = "func.func private @show(i64)\n";

/// A memref of `i64`. Its sizes, strides and offset may be dynamic in its type.
#[derive(Clone)]
struct Buffer {
    name: String,
    sizes: Vec<i64>,
    shows_sizes: bool,
    /// The strides and then the offset, unless the layout is the identity.
    layout: Option<Vec<Option<i64>>>,
}

/// The values that a statement may use.
#[derive(Clone, Default)]
struct Scope {
    counters: Vec<String>,
    symbols: Vec<String>,
    buffers: Vec<Buffer>,
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Buffer {
    fn ty(&self) -> String {
        let extent = |it: &Option<i64>| it.map_or("?".to_owned(), |it| it.to_string());
        let sizes = self.sizes.iter().map(|&it| extent(&self.shows_sizes.then_some(it)) + "x");
        let layout =
            self.layout.as_ref().and_then(|it| it.split_last()).map(|(offset, strides)| {
                format!(
                    ", strided<[{}], offset: {}>",
                    joined(strides.iter().map(extent)),
                    extent(offset)
                )
            });
        format!("memref<{}i64{}>", sizes.collect::<String>(), layout.unwrap_or_default())
    }

    fn strides_and_offset(&self) -> Vec<Option<i64>> {
        let stride =
            |after: &[i64]| (self.shows_sizes || after.is_empty()).then(|| after.iter().product());
        let strides = (1..=self.sizes.len()).map(|start| stride(&self.sizes[start..]));
        self.layout.clone().unwrap_or_else(|| strides.chain([Some(0)]).collect())
    }

    fn hidden(&self) -> Buffer {
        Buffer {
            shows_sizes: false,
            layout: Some(vec![None; self.sizes.len() + 1]),
            ..self.clone()
        }
    }
}

impl Generator<'_> {
    /// Emits a kernel that takes a fully dynamic memref, and an entry function that calls it.
    pub fn buffer_program(&mut self, entry: &str) {
        let given = self.shape().hidden();
        let symbols = vec!["%m".to_owned(), "%n".to_owned()];
        let signature = format!("({}, index, index)", given.ty());
        self.line(format!(
            "func.func private @{entry}_kernel({}: {}, %m: index, %n: index) {{",
            given.name,
            given.ty()
        ));
        self.nested(|this| {
            let scope = Scope { counters: Vec::new(), symbols, buffers: vec![given.clone()] };
            (0..3).for_each(|_| this.statement(|this| this.buffer_statement(&scope)));
            this.line("return");
        });
        self.line(format!("func.func @{entry}() -> i64 {{"));
        self.nested(|this| {
            let [m, n] = [(); 2].map(|()| {
                let number = this.random.random_range(-3..8);
                this.index(number)
            });
            let scope = Scope { symbols: vec![m.clone(), n.clone()], ..Scope::default() };
            this.with_new(&scope, given.sizes.clone(), |this, scope| {
                let (own, passed) = (&scope.buffers[0], given.ty());
                let cast = this.op(format!("memref.cast {} : {} to {passed}", own.name, own.ty()));
                this.line(format!(
                    "func.call @{entry}_kernel({cast}, {m}, {n}) : {signature} -> ()"
                ));
                this.buffer_statements(scope);
            });
            let status = this.integer(0, 64);
            this.line(format!("return {status} : i64"));
        });
    }

    fn index(&mut self, number: i64) -> String {
        self.op(format!("arith.constant {number} : index"))
    }

    fn shape(&mut self) -> Buffer {
        let rank = self.pick(&[1, 2, 2, 2, 3]);
        let sizes = (0..rank).map(|_| self.random.random_range(1..=5)).collect();
        Buffer { name: self.name(), sizes, shows_sizes: true, layout: None }
    }

    /// Allocates and fills a buffer for `body`, and prints its checksum afterwards.
    fn with_new(&mut self, scope: &Scope, sizes: Vec<i64>, body: impl FnOnce(&mut Self, &Scope)) {
        let (shows_sizes, allocation) =
            (self.random.random_ratio(2, 3), self.pick(&["alloc", "alloca"]));
        let dynamic: Vec<_> =
            sizes.iter().filter(|_| !shows_sizes).map(|&size| self.index(size)).collect();
        let mut buffer = Buffer { name: String::new(), sizes, shows_sizes, layout: None };
        buffer.name =
            self.op(format!("memref.{allocation}({}) : {}", joined(dynamic), buffer.ty()));
        let counters: Vec<_> = buffer.sizes.iter().map(|_| self.name()).collect();
        let (all, zeros) = (joined(&counters), joined(counters.iter().map(|_| 0)));
        self.line(format!("affine.parallel ({all}) = ({zeros}) to ({}) {{", joined(&buffer.sizes)));
        self.nested(|this| {
            let value = this.number(&Scope { counters, ..scope.clone() });
            this.line(format!("affine.store {value}, {}[{all}] : {}", buffer.name, buffer.ty()));
        });
        body(
            self,
            &Scope { buffers: [&scope.buffers[..], &[buffer.clone()]].concat(), ..scope.clone() },
        );
        let start = self.integer(0, 64);
        let sum = self.checksum(&buffer, Vec::new(), start);
        self.line(format!("func.call @show({sum}) : (i64) -> ()"));
        if allocation == "alloc" {
            self.line(format!("memref.dealloc {} : {}", buffer.name, buffer.ty()));
        }
    }

    fn checksum(&mut self, buffer: &Buffer, mut counters: Vec<String>, so_far: String) -> String {
        let Some(size) = buffer.sizes.get(counters.len()) else {
            let element = self.op(format!(
                "memref.load {}[{}] : {}",
                buffer.name,
                joined(counters),
                buffer.ty()
            ));
            let factor = self.integer(31, 64);
            let scaled = self.op(format!("arith.muli {so_far}, {factor} : i64"));
            return self.op(format!("arith.addi {scaled}, {element} : i64"));
        };
        let [result, counter, carried] = [(); 3].map(|()| self.name());
        self.line(format!("{result} = affine.for {counter} = 0 to {size} iter_args({carried} = {so_far}) -> i64 {{"));
        counters.push(counter);
        self.nested(|this| {
            let next = this.checksum(buffer, counters, carried);
            this.line(format!("affine.yield {next} : i64"));
        });
        result
    }

    /// An expression of `variables` and small numbers.
    fn expression(&mut self, variables: &[String], depth: u32) -> String {
        let (number, divisor) = (self.random.random_range(-4..7), self.random.random_range(1..6));
        let choice = self.random.random_range(0..if depth == 0 { 2 } else { 9 });
        let mut part = || self.expression(variables, depth.saturating_sub(1));
        match choice {
            2 | 3 => format!("({} + {})", part(), part()),
            4 => format!("({} - {})", part(), part()),
            5 => format!("({} * {number})", part()),
            6.. => format!("({} {} {divisor})", part(), ["floordiv", "ceildiv", "mod"][choice - 6]),
            _ if self.random.random_ratio(1, 4) => number.to_string(),
            _ => variables.choose(&mut self.random).expect("there are symbols").clone(),
        }
    }

    fn expression_of_values(&mut self, scope: &Scope) -> String {
        let symbols = scope.symbols.iter().map(|symbol| format!("symbol({symbol})"));
        self.expression(&scope.counters.iter().cloned().chain(symbols).collect::<Vec<_>>(), 2)
    }

    /// Returns an affine map or set applied to all of `scope`. It has one random expression for
    /// each of `endings`, which is appended to it.
    fn applied(&mut self, scope: &Scope, (kind, arrow): (&str, &str), endings: &[&str]) -> String {
        let names =
            |letter, count| (0..count).map(|it| format!("{letter}{it}")).collect::<Vec<_>>();
        let (dimensions, symbols) =
            (names('d', scope.counters.len()), names('s', scope.symbols.len()));
        let variables = [&dimensions[..], &symbols].concat();
        let results = joined(endings.iter().map(|ending| self.expression(&variables, 2) + ending));
        let operands = format!("({})[{}]", joined(&scope.counters), joined(&scope.symbols));
        format!(
            "{kind}<({})[{}] {arrow} ({results})>{operands}",
            joined(dimensions),
            joined(symbols)
        )
    }

    fn map(&mut self, scope: &Scope, endings: &[&str]) -> String {
        self.applied(scope, ("affine_map", "->"), endings)
    }

    fn element(&mut self, scope: &Scope) -> String {
        let buffer = scope.buffers.choose(&mut self.random).expect("there is a buffer");
        let subscripts = buffer
            .sizes
            .iter()
            .map(|size| format!("{} mod {size}", self.expression_of_values(scope)));
        format!("{}[{}] : {}", buffer.name, joined(subscripts), buffer.ty())
    }

    /// Emits an `i64` computed from the indices in `scope`, and sometimes from memory.
    fn number(&mut self, scope: &Scope) -> String {
        let (name, count) = self.pick(&[("apply", 1), ("apply", 1), ("min", 2), ("max", 3)]);
        let map = self.map(scope, &[""; 3][..count]);
        let index = self.op(format!("affine.{name} {map}"));
        let number = self.op(format!("arith.index_cast {index} : index to i64"));
        if scope.buffers.is_empty() || self.random.random_ratio(1, 3) {
            return number;
        }
        let (element, name) = (self.element(scope), self.pick(&["addi", "subi", "xori"]));
        let loaded = self.op(format!("affine.load {element}"));
        self.op(format!("arith.{name} {loaded}, {number} : i64"))
    }

    fn buffer_statements(&mut self, scope: &Scope) {
        for _ in 0..self.random.random_range(1..3) {
            self.statement(|this| this.buffer_statement(scope));
        }
    }

    fn buffer_statement(&mut self, scope: &Scope) {
        let size = scope.counters.len() + scope.buffers.len() + self.depth;
        let mut inner = scope.clone();
        match self.random.random_range(if size < 7 { 0 } else { 9 }..12) {
            0 | 1 => {
                let (lower, upper) = (
                    self.map(scope, &[" mod 4 - 2", " mod 2"]),
                    self.map(scope, &[" + 6", " mod 3 + 2"]),
                );
                let (counter, step) = (self.name(), self.pick(&[1, 1, 2]));
                self.line(format!(
                    "affine.for {counter} = max {lower} to min {upper} step {step} {{"
                ));
                inner.counters.push(counter);
                self.nested(|this| this.buffer_statements(&inner));
            }
            2 => {
                let endings = self.pick(&[&[" >= 0"][..], &[" mod 2 == 0"], &[" >= -2", " <= 3"]]);
                let condition = self.applied(scope, ("affine_set", ":"), endings);
                for head in [format!("affine.if {condition} {{"), "else {".to_owned()] {
                    self.line(head);
                    self.nested(|this| this.buffer_statements(scope));
                }
            }
            3 => self.reduction(inner),
            4 => {
                let sizes = self.shape().sizes;
                self.with_new(scope, sizes, Self::buffer_statements);
            }
            5 => {
                let map = self.map(scope, &[""]);
                inner.counters.push(self.op(format!("affine.apply {map}")));
                self.buffer_statements(&inner);
            }
            6..9 => {
                let source = inner.buffers.pop().expect("there is a buffer");
                inner.buffers.push(self.view(scope, &source));
                self.buffer_statements(&inner);
            }
            _ => {
                let (value, element) = (self.number(scope), self.element(scope));
                self.line(format!("affine.store {value}, {element}"));
            }
        }
    }

    fn reduction(&mut self, mut scope: Scope) {
        let ([result, i, j], kind) =
            ([(); 3].map(|()| self.name()), self.pick(&["addi", "muli", "andi", "ori"]));
        let upper = self.expression_of_values(&scope);
        self.line(format!(
            "{result} = affine.parallel ({i}, {j}) = (0, -1) to (min({upper}, 3), 3) step (1, 2) reduce (\"{kind}\") -> i64 {{"
        ));
        scope.counters.extend([i, j]);
        self.nested(|this| {
            let value = this.number(&scope);
            this.line(format!("affine.yield {value} : i64"));
        });
        self.line(format!("func.call @show({result}) : (i64) -> ()"));
    }

    fn view(&mut self, scope: &Scope, source: &Buffer) -> Buffer {
        let (mut view, rank, mut layout) =
            (source.clone(), source.sizes.len(), source.strides_and_offset());
        let (operation, arrow) = match self.random.random_range(0..5) {
            0 => {
                view = source.hidden();
                (format!("cast {}", source.name), "to")
            }
            1 => {
                view.sizes.reverse();
                layout[..rank].reverse();
                view.layout = Some(layout);
                let names = || (0..rank).map(|it| format!("d{it}"));
                (
                    format!(
                        "transpose {} ({}) -> ({})",
                        source.name,
                        joined(names()),
                        joined(names().rev())
                    ),
                    "to",
                )
            }
            2 if source.layout.is_none() && rank > 1 => {
                view.sizes = vec![source.sizes.iter().product()];
                (format!("collapse_shape {} [[{}]]", source.name, joined(0..rank)), "into")
            }
            _ => {
                let (mut offsets, mut steps) = (Vec::new(), Vec::new());
                for (position, size) in view.sizes.iter_mut().enumerate() {
                    let (offset, step) =
                        (self.random.random_range(0..*size), self.pick(&[1, 1, 2]));
                    let is_static = self.random.random_ratio(2, 3);
                    let moved =
                        layout[position].filter(|_| is_static).map(|stride| stride * offset);
                    let moved = if is_static && offset == 0 { Some(0) } else { moved };
                    layout[rank] = layout[rank].zip(moved).map(|(so_far, moved)| so_far + moved);
                    layout[position] = layout[position].map(|stride| stride * step);
                    *size = (*size - offset - 1) / step + 1;
                    steps.push(step);
                    offsets.push(if is_static {
                        offset.to_string()
                    } else {
                        let map = self.map(scope, &[&format!(" mod {}", offset + 1)]);
                        self.op(format!("affine.apply {map}"))
                    });
                }
                (view.shows_sizes, view.layout) = (true, Some(layout));
                (
                    format!(
                        "subview {}[{}] [{}] [{}]",
                        source.name,
                        joined(offsets),
                        joined(&view.sizes),
                        joined(steps)
                    ),
                    "to",
                )
            }
        };
        view.name = self.op(format!("memref.{operation} : {} {arrow} {}", source.ty(), view.ty()));
        view
    }
}
