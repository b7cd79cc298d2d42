//! Parses the top-level operations of a file one group at a time.

use std::sync::Arc;

use super::survey::{Layout, Roster, survey};
use super::{OpParser, ParseOptions, Parsed, Parser, add_source};
use crate::{Context, Diagnostic, Module, Name};

/// The shortest operation is `return` and a space.
const LEAST_BYTES_PER_OP: usize = 7;

/// The first group is smaller by this factor, since other groups may wait for its declarations.
const FIRST_GROUP_DIVISOR: usize = 16;

self_cell::self_cell! {
    /// A parser bundled with the context that owns its text, so that any thread can resume it.
    struct OwningParser {
        owner: Arc<Context>,
        #[not_covariant]
        dependent: OpParser,
    }
}

/// A parser that has stopped between two top-level operations.
pub(crate) struct GroupReader {
    parser: OwningParser,
    /// Whether the operations are in a `module`.
    is_wrapped: bool,
    is_at_end: bool,
    resources: Option<Name>,
    pub(crate) roster: Roster,
}

impl GroupReader {
    /// Parses the first group. Returns no reader if that group is the whole module.
    pub(crate) fn start(
        context: &Arc<Context>,
        text: String,
        options: &ParseOptions<'_>,
        ops_per_group: usize,
    ) -> Result<(Option<GroupReader>, Module), Diagnostic> {
        let is_large = text.len() / LEAST_BYTES_PER_OP >= ops_per_group;
        let mut parser = OwningParser::try_new(context.clone(), |context| {
            let source = add_source(context, text, options)?;
            let parser = Parser::at_start(context, source, options.allow_unregistered);
            Ok::<_, Diagnostic>(OpParser::new(parser, Module::new(context.clone())))
        })?;
        let mut roster = Roster::default();
        let (is_wrapped, first) = parser.with_dependent_mut(|context, parser| {
            let is_wrapped = match is_large {
                true => {
                    parser.first_group(ops_per_group.div_ceil(FIRST_GROUP_DIVISOR), &mut roster)?
                }
                false => parser.file().map(|()| None)?,
            };
            let first = std::mem::replace(&mut parser.module, Module::new(context.clone()));
            Parsed::Ok((is_wrapped, first))
        })?;
        let resources = first.resources;
        let reader =
            |is_wrapped| GroupReader { parser, is_wrapped, is_at_end: false, resources, roster };
        Ok((is_wrapped.map(reader), first))
    }

    /// Reads the next group into `group`, which is empty.
    pub(crate) fn next(
        &mut self,
        mut group: Module,
        ops_per_group: usize,
    ) -> Result<Option<Module>, Diagnostic> {
        if self.is_at_end {
            return Ok(None);
        }
        group.resources = self.resources;
        let has_more = self.parser.with_dependent_mut(|_, parser| {
            std::mem::swap(&mut parser.module, &mut group);
            let has_more = parser.group(self.is_wrapped, ops_per_group);
            std::mem::swap(&mut parser.module, &mut group);
            has_more
        })?;
        (self.is_at_end, self.resources) = (!has_more, group.resources);
        Ok(Some(group))
    }

    /// The resources that have been read so far.
    pub(crate) fn resources(&self) -> Option<Name> {
        self.resources
    }
}

impl OpParser<'_> {
    /// Parses the first group. Returns `None` if it is the whole file, and otherwise whether the
    /// groups are wrapped in a `module`.
    fn first_group(&mut self, ops_per_group: usize, roster: &mut Roster) -> Parsed<Option<bool>> {
        self.skip_to_operation()?;
        self.locate_root();
        let Some((layout, names)) = survey(self.context, self.text, self.offset) else {
            return self.file().map(|()| None);
        };
        *roster = names;
        match layout {
            Layout::Bare if self.group(false, ops_per_group)? => Ok(Some(false)),
            Layout::Bare => {
                self.promote_only_module();
                Ok(None)
            }
            Layout::Wrapped(body) => {
                self.end_of_skipped_region = Some(body.end);
                let root = self.new_op(self.module.body())?;
                self.module.promote_to_root(root);
                self.offset = body.start;
                self.open_region()?;
                Ok(self.group(true, ops_per_group)?.then_some(true))
            }
        }
    }

    /// Parses top-level operations until the group is full. Returns whether more follow.
    fn group(&mut self, is_wrapped: bool, ops_per_group: usize) -> Parsed<bool> {
        let (body, mut may_end) = (self.module.body(), true);
        let has_more = if is_wrapped { Self::block_has_more } else { Self::skip_to_operation };
        while has_more(self)? {
            if may_end
                && self.module.op_count() >= ops_per_group
                && self.module.first_op(body).is_some()
            {
                if self.group_can_end() {
                    return self.resolve_forward_references().map(|()| true);
                }
                may_end = false;
            }
            self.operation(body)?;
        }
        if is_wrapped {
            self.expect("}")?;
            self.check_labels(0)?;
            if self.skip_to_operation()? {
                return Err(self.expected("the end of the file, after its module"));
            }
        }
        self.resolve_forward_references().map(|()| false)
    }

    /// Whether the group so far and the remaining text are independent of each other.
    fn group_can_end(&self) -> bool {
        let module = &self.module;
        !self.has_forward_references()
            && module.ops(module.body()).all(|op| module.is_self_contained(op))
    }
}
