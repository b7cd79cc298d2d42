//! Converting the types of a block's arguments.

use pebble_ir::{Block, Region};

use super::{Logged, Rewriter, ValueList};
use crate::MatchResult;

impl Rewriter<'_> {
    /// Replaces the arguments of `block` with new ones of the types that the pattern's type
    /// converter gives. Does nothing if no type changes, as for a block that is already converted.
    pub fn convert_block(&mut self, block: Block) -> MatchResult {
        let count = self.arguments(block).len();
        let stays = |index| {
            let ty = self.builder.type_of(self.builder.arguments(block)[index]);
            self.pending.types.one(&self.builder, self.converter, ty) == Some(ty)
        };
        if (0..count).all(stays) {
            return Ok(());
        }
        for index in 0..count {
            let old = self.arguments(block)[index];
            let location = self.value_location(old);
            let types = self.convert_type_n(self.type_of(old))?;
            let new: ValueList =
                types.iter().map(|&ty| self.add_argument(block, ty, location)).collect();
            self.replace_value_n(old, &new);
        }
        self.retain_arguments(block, |index| index >= count);
        self.pending.log.push(Logged::ConvertedBlock(block, self.converter));
        Ok(())
    }

    /// Converts every block of `region`.
    pub fn convert_region(&mut self, region: Region) -> MatchResult {
        let mut next = self.first_block(region);
        while let Some(block) = next {
            self.convert_block(block)?;
            next = self.next_block(block);
        }
        Ok(())
    }
}
