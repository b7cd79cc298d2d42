//! Chooses the name of each value and block.

use pebble_ir::{Block, Location, Module, Op, Traits, Value, ValueDef};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ValueList;

#[derive(Default)]
pub(super) struct Tables {
    /// By [`Value::index`].
    pub(super) values: Vec<Option<Name>>,
    /// The stem of the first result of each operation that is being rewritten.
    pub(super) subjects: Vec<Option<String>>,
    blocks: FxHashMap<Block, String>,
    /// Whether the names of the input have yet to be read.
    is_new: bool,
    /// Every name and label of the input.
    taken: FxHashSet<String>,
    last_suffix: FxHashMap<String, usize>,
    /// The stem of the value at each location of the input.
    stems: FxHashMap<Location, String>,
}

pub(super) struct Name {
    pub(super) text: String,
    /// What the names of its replacements start with.
    pub(super) stem: String,
}

impl Tables {
    pub(super) fn new(module: &Module) -> Tables {
        let blocks = module.written_labels().map(|(block, label)| (block, label.to_owned()));
        Tables { blocks: blocks.collect(), is_new: true, ..Tables::default() }
    }

    /// Names every value and block in `roots`, and renames any that repeats a name in its function.
    pub(super) fn settle(&mut self, module: &Module, roots: &[Op]) {
        let all = || roots.iter().filter(|&&it| module.is_live(it)).flat_map(|&it| module.walk(it));
        if std::mem::take(&mut self.is_new) {
            all().for_each(|op| self.read_names(module, op));
        }
        let mut seen = FxHashSet::default();
        for op in all() {
            let scope = module.enclosing(op, Traits::ISOLATED);
            let inner = if module.has_traits(op, Traits::ISOLATED) { Some(op) } else { scope };
            let arguments = module.child_blocks(op).flat_map(|block| module.arguments(block));
            let results = module.results(op).iter().map(|result| (scope, result));
            for (scope, value) in results.chain(arguments.map(|&argument| (inner, argument))) {
                let Name { text, stem } = self.name(module, value);
                // `%x#0` is `%x`.
                let (text, stem) = (text.trim_end_matches("#0").to_owned(), stem.clone());
                if !seen.insert((scope, text)) {
                    self.rename(module, value, stem);
                }
            }
            for block in module.child_blocks(op) {
                let is_labelled =
                    module.previous_block(block).is_some() || self.blocks.contains_key(&block);
                if is_labelled && !seen.insert((inner, self.label(module, block))) {
                    self.blocks.remove(&block);
                    self.label(module, block);
                }
            }
        }
    }

    /// Copies the names of the values and blocks that `op` defines from the input.
    fn read_names(&mut self, module: &Module, op: Op) {
        let results: Vec<_> =
            module.results(op).iter().map(|it| (it, module.written_name(it))).collect();
        for group in results.chunk_by(|one, next| one.1 == next.1) {
            for (place, &(value, name)) in group.iter().enumerate() {
                self.read_name(module, value, name, (group.len() > 1).then_some(place));
            }
        }
        for block in module.child_blocks(op) {
            self.taken.extend(self.blocks.get(&block).cloned());
            for &argument in module.arguments(block) {
                self.read_name(module, argument, module.written_name(argument), None);
            }
        }
    }

    fn read_name(
        &mut self,
        module: &Module,
        value: Value,
        name: Option<&str>,
        place: Option<usize>,
    ) {
        let Some(name) = name else { return };
        // A name that starts with a digit must be all digits, so it cannot take a suffix.
        let is_number = name[1..].starts_with(|first: char| first.is_ascii_digit());
        let stem = if is_number { format!("%v{}", &name[1..]) } else { name.to_owned() };
        self.stems.entry(module.value_location(value)).or_insert_with(|| stem.clone());
        self.taken.insert(name.to_owned());
        let text = place.map_or_else(|| name.to_owned(), |place| format!("{name}#{place}"));
        *self.slot(value) = Some(Name { text, stem });
    }

    /// Names the new block arguments in `values` after the values that they replace.
    pub(super) fn name_arguments(&mut self, module: &Module, values: &[(Value, ValueList)]) {
        for (old, new) in values {
            for &new in new {
                if module.defining_op(new).is_none() && self.slot(new).is_none() {
                    let stem = self.name(module, *old).stem.clone();
                    self.rename(module, new, stem);
                }
            }
        }
    }

    pub(super) fn name(&mut self, module: &Module, value: Value) -> &Name {
        if self.slot(value).is_none() {
            let is_readable = module.defining_op(value).is_none_or(|op| module.is_live(op));
            let located = || self.stems.get(&is_readable.then(|| module.value_location(value))?);
            let stem = self.subjects.last().and_then(Option::as_ref).or_else(located);
            self.rename(module, value, stem.map_or("%v", String::as_str).to_owned());
        }
        self.slot(value).as_ref().expect("it has just been named")
    }

    /// Renames `value`. Results that share its name, as in `%x#0` and `%x#1`, are renamed too.
    fn rename(&mut self, module: &Module, value: Value, stem: String) {
        let mut group = vec![value];
        let shared = |name: &Option<Name>| Some(name.as_ref()?.text.split_once('#')?.0.to_owned());
        if let Some(own) = shared(self.slot(value))
            && let ValueDef::Result(op, _) = module.value_def(value)
        {
            let results = module.results(op).iter();
            group = results.filter(|&it| shared(self.slot(it)).as_ref() == Some(&own)).collect();
        }
        for value in group {
            let text = self.fresh(&format!("{stem}."));
            *self.slot(value) = Some(Name { text, stem: stem.clone() });
        }
    }

    pub(super) fn label(&mut self, module: &Module, block: Block) -> String {
        if let Some(label) = self.blocks.get(&block) {
            return label.clone();
        }
        // Nothing branches to an entry block, so all of them can share a name.
        let is_entry = module.is_block_attached(block) && module.previous_block(block).is_none();
        if is_entry && !self.taken.contains("^bb0") {
            return "^bb0".to_owned();
        }
        let label = self.fresh("^bb");
        self.blocks.insert(block, label.clone());
        label
    }

    /// Returns an unused name made of `prefix` and a number.
    fn fresh(&mut self, prefix: &str) -> String {
        let suffix = self.last_suffix.entry(prefix.to_owned()).or_default();
        loop {
            *suffix += 1;
            let name = format!("{prefix}{suffix}");
            if !self.taken.contains(&name) {
                return name;
            }
        }
    }

    fn slot(&mut self, value: Value) -> &mut Option<Name> {
        if self.values.len() <= value.index() {
            self.values.resize_with(value.index() + 1, || None);
        }
        &mut self.values[value.index()]
    }
}
