//! Builds debug line tables from the locations of operations.

use pebble_ir::{FilePosition, Location, LocationKind, Module, Name, Op, Traits};
use rustc_hash::FxHashMap;

use super::metadata::Node;
use super::writer::{Quoted, Writer, emit};

/// The limit on the parts of one location that are visited. With aliases, a location can repeat a
/// part exponentially often.
const MOST_PARTS: usize = 1024;

/// The position of each source function, which line tables need in addition to op locations.
///
/// Create this before any pass runs. A debugger then shows an inlined call with the name of its
/// callee, even if a pass has removed that function. Functions that are added later from other
/// files, such as those of the runtime, get no line information.
#[derive(Clone, Debug)]
pub struct LineTables {
    /// The functions in each file, in order.
    functions: FxHashMap<Name, Vec<SourceFunction>>,
    directory: String,
}

#[derive(Clone, Copy, Debug)]
struct SourceFunction {
    name: Name,
    start: FilePosition,
    last_line: u32,
}

/// One frame of the inlined call stack of an operation.
#[derive(Clone, Copy)]
struct Frame {
    position: FilePosition,
    /// The name that is written around the position, as in `loc("f"("file":1:2))`.
    name: Option<Name>,
}

impl LineTables {
    /// Records the positions of the functions of `module`, in any dialect.
    pub fn new(module: &Module) -> LineTables {
        let mut functions = FxHashMap::<_, Vec<_>>::default();
        for op in module.walk(module.root()).filter(|&op| module.has_traits(op, Traits::FUNCTION)) {
            let Some((name, start)) = module.symbol_name(op).zip(start_of(module, op)) else {
                continue;
            };
            let own = module
                .walk(op)
                .filter_map(|it| Some(frames(module, module.location(it)).pop()?.position));
            let last_line = own.filter(|it| it.file == start.file).map(|it| it.line).max();
            let function =
                SourceFunction { name, start, last_line: last_line.unwrap_or(start.line) };
            functions.entry(start.file).or_default().push(function);
        }
        functions
            .values_mut()
            .for_each(|all| all.sort_by_key(|it| (it.start.line, it.start.column)));
        LineTables { functions, directory: String::new() }
    }

    /// Sets the directory against which a debugger resolves relative file names.
    #[must_use]
    pub fn in_directory(self, directory: impl Into<String>) -> LineTables {
        LineTables { directory: directory.into(), ..self }
    }

    fn function_at(&self, at: FilePosition) -> Option<&SourceFunction> {
        let all = self.functions.get(&at.file)?;
        let started =
            all.partition_point(|it| (it.start.line, it.start.column) <= (at.line, at.column));
        all[..started].last().filter(|it| at.line <= it.last_line)
    }
}

/// The position of `function`, or else that of the first of its operations that has one.
fn start_of(m: &Module, function: Op) -> Option<FilePosition> {
    m.walk(function).find_map(|op| Some(frames(m, m.location(op)).pop()?.position))
}

/// Returns the call stack of `location`, innermost frame first. For a fused location, uses the
/// first part that has a position.
fn frames(m: &Module, location: Location) -> Vec<Frame> {
    let (mut frames, mut pending) = (Vec::new(), vec![(location, None)]);
    for _ in 0..MOST_PARTS {
        let Some((location, name)) = pending.pop() else { break };
        match m.location_kind(location) {
            LocationKind::File(position) | LocationKind::Range(position, ..) => {
                frames.push(Frame { position, name })
            }
            LocationKind::Named(name, child) => pending.push((child, Some(name))),
            LocationKind::CallSite(callee, caller) => {
                pending.extend([(caller, None), (callee, name)])
            }
            LocationKind::Fused(parts, _) => pending.extend(
                parts.iter().find(|&&it| m.file_position(it).is_some()).map(|&it| (it, name)),
            ),
            _ => {}
        }
    }
    frames
}

/// The line tables that are being written.
pub(super) struct Lines<'m> {
    tables: &'m LineTables,
    unit: Option<Node>,
    /// The current function and its file, if it has a position.
    function: Option<(Node, Name)>,
    /// The node of each location seen in the current function.
    locations: FxHashMap<Location, Node>,
    /// The functions that have been inlined, by their name, file and first line.
    inlined: FxHashMap<(Name, Name, u32), Node>,
}

impl<'m> Lines<'m> {
    pub fn new(tables: &'m LineTables) -> Lines<'m> {
        Lines {
            tables,
            unit: None,
            function: None,
            locations: FxHashMap::default(),
            inlined: FxHashMap::default(),
        }
    }

    /// The compile unit, or `None` if no function has needed one yet.
    pub fn unit(&self) -> Option<Node> {
        self.unit
    }
}

impl Writer<'_> {
    /// Starts the line table of the current function, which is called `name`.
    pub fn debug_function(&mut self, name: Name) {
        let Some(mut lines) = self.lines.take() else { return };
        lines.locations = FxHashMap::default();
        // Functions linked in later get no lines, so a debugger steps over them. `main` always gets
        // lines, because LLVM may inline the whole program into it.
        let is_main = self.m.bytes(name) == b"main";
        lines.function = start_of(self.m, self.op)
            .filter(|start| is_main || lines.tables.functions.contains_key(&start.file))
            .map(|start| (self.subprogram(&mut lines, name, start.file, start.line), start.file));
        emit!(self, lines.function.map(|(node, _)| (" !dbg ", node)));
        self.lines = Some(lines);
    }

    /// Writes the `!dbg` location of the current operation.
    #[inline]
    pub fn debug_location(&mut self) {
        let Some(function) = self.lines.as_ref().and_then(|lines| lines.function) else { return };
        let Some(mut lines) = self.lines.take() else { return };
        let location = self.m.location(self.op);
        let known = lines.locations.get(&location).copied();
        let node = known.unwrap_or_else(|| self.location(&mut lines, function, location));
        lines.locations.insert(location, node);
        self.lines = Some(lines);
        emit!(self, ", !dbg ", node);
    }

    fn location(
        &mut self,
        lines: &mut Lines<'_>,
        function: (Node, Name),
        location: Location,
    ) -> Node {
        let mut call = None;
        for frame in frames(self.m, location).into_iter().rev() {
            let FilePosition { file, line, column } = frame.position;
            let (mut scope, own_file) = match call {
                Some(_) => (self.inlined_function(lines, frame), file),
                None => function,
            };
            if file != own_file {
                let file = self.file(lines, file);
                scope = self.node(|w| {
                    emit!(
                        w,
                        "!DILexicalBlockFile(scope: ",
                        scope,
                        ", file: ",
                        file,
                        ", discriminator: 0)"
                    )
                });
            }
            // LLVM stores a column in 16 bits, and 0 means that it is unknown.
            let column = if column > u16::MAX.into() { 0 } else { column };
            call = Some(self.node(|w| {
                emit!(w, "!DILocation(line: ", line, ", column: ", column, ", scope: ", scope);
                emit!(w, call.map(|call| (", inlinedAt: ", call)), ")");
            }));
        }
        // LLVM requires a location on every call. Line 0 means that the line is unknown.
        call.unwrap_or_else(|| {
            self.node(|w| emit!(w, "!DILocation(line: 0, scope: ", function.0, ")"))
        })
    }

    fn inlined_function(&mut self, lines: &mut Lines<'_>, frame: Frame) -> Node {
        let (name, line) = match lines.tables.function_at(frame.position) {
            Some(function) => (function.name, function.start.line),
            None => (frame.name.unwrap_or_else(|| self.m.name("<inlined>")), 0),
        };
        let key = (name, frame.position.file, line);
        let known = lines.inlined.get(&key).copied();
        let node = known.unwrap_or_else(|| self.subprogram(lines, name, key.1, line));
        lines.inlined.insert(key, node);
        node
    }

    fn subprogram(&mut self, lines: &mut Lines<'_>, name: Name, file: Name, line: u32) -> Node {
        let (name, file) = (Quoted(self.m.bytes(name)), self.file(lines, file));
        let unit = *lines.unit.get_or_insert_with(|| {
            self.distinct_node(|w, _| {
                emit!(w, "!DICompileUnit(language: DW_LANG_C, file: ", file);
                // With `LineTablesOnly`, a debugger would have to guess names from the symbol table.
                emit!(w, ", producer: \"Pebble\", emissionKind: FullDebug)");
            })
        });
        let ty = self.node(|w| emit!(w, "!DISubroutineType(types: !{})"));
        self.distinct_node(|w, _| {
            emit!(w, "!DISubprogram(name: ", name, ", scope: ", file, ", file: ", file);
            emit!(w, ", line: ", line, ", scopeLine: ", line, ", type: ", ty);
            emit!(w, ", spFlags: DISPFlagDefinition, unit: ", unit, ")");
        })
    }

    fn file(&mut self, lines: &Lines<'_>, name: Name) -> Node {
        let (name, directory) =
            (Quoted(self.m.bytes(name)), Quoted(lines.tables.directory.as_bytes()));
        self.node(|w| emit!(w, "!DIFile(filename: ", name, ", directory: ", directory, ")"))
    }
}
