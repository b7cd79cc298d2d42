//! Printing and then parsing changes nothing.

use pebble_opt::ir::text::{self, PrintOptions};
use pebble_opt::ir::{
    Attr, AttrKind, Block, Context, Dimension, FloatFormat, InsertPoint, Int, Location,
    LocationKind, Module, OpParts, Signedness, Type, TypeKind, Value,
};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::{GENERIC, OPEN, context, read};

struct Generator<'a> {
    context: &'a Context,
    rng: SmallRng,
}

impl Generator<'_> {
    fn some<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.random_range(0..4)).map(|_| make(self)).collect()
    }

    fn bytes(&mut self) -> Vec<u8> {
        let mut bytes = self.some(|it| *b"a_0.$ -%\"\\\n\t\0\xC3\xFF".choose(&mut it.rng).unwrap());
        bytes.push(b'z');
        bytes
    }

    fn scalar_type(&mut self) -> Type {
        let width = *[1, 2, 7, 8, 32, 63, 64, 65, 128, 200].choose(&mut self.rng).unwrap();
        let signs = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned];
        match self.rng.random_range(0..6) {
            0 => Type::INDEX,
            1 | 2 => Type::float(*FloatFormat::ALL.choose(&mut self.rng).unwrap()),
            sign => self.context.intern_type(TypeKind::Integer(width, signs[sign - 3])),
        }
    }

    fn ty(&mut self, depth: u32) -> Type {
        let Some(depth) = depth.checked_sub(1) else { return self.scalar_type() };
        let sizes = [Dimension::Fixed(0), Dimension::Fixed(10), Dimension::Dynamic];
        let shape = self.some(|it| *sizes.choose(&mut it.rng).unwrap());
        let (element, types) = (self.scalar_type(), self.some(|it| it.ty(depth)));
        self.context.intern_type(match self.rng.random_range(0..6) {
            0 => TypeKind::Function(types.into(), self.some(|it| it.ty(depth)).into()),
            1 => TypeKind::Tuple(types.into()),
            2 => TypeKind::Vector([Dimension::Fixed(2), Dimension::Scalable(4)].into(), element),
            3 => TypeKind::Tensor {
                shape: Some(shape.into()),
                element,
                encoding: Some(self.attr(depth)),
            },
            4 => TypeKind::MemRef { shape: None, element, layout: None, memory_space: None },
            _ => return element,
        })
    }

    fn scalar(&mut self, ty: Type) -> Attr {
        let width = self.context.scalar_width(ty).unwrap();
        let bits =
            Int::from_u128(width, self.rng.random::<u128>() >> self.rng.random_range(0..128));
        match self.context.float_format(ty) {
            Some(_) => self.context.float_attr(ty, self.rng.random::<u128>() >> (128 - width)),
            None => {
                self.context.wide_int_attr(ty, if self.rng.random() { bits.not() } else { bits })
            }
        }
    }

    fn location(&mut self, depth: u32) -> Location {
        let name = self.context.name(self.bytes());
        self.context.intern_location(match (depth.checked_sub(1), self.rng.random()) {
            (None, _) => return self.context.file_location("a\"b", self.rng.random(), 1),
            (Some(depth), true) => LocationKind::Named(name, self.location(depth)),
            (Some(depth), false) => {
                LocationKind::CallSite(self.location(depth), self.location(depth))
            }
        })
    }

    fn attr(&mut self, depth: u32) -> Attr {
        let (context, ty) = (self.context, self.scalar_type());
        let Some(depth) = depth.checked_sub(1) else { return self.scalar(ty) };
        match self.rng.random_range(0..8) {
            0 => context.string_attr(self.bytes()),
            1 => context.symbol_attr(context.name(self.bytes())),
            2 => context.type_attr(self.ty(depth)),
            3 => context.array_attr(&self.some(|it| it.attr(depth))),
            4 => {
                context.dictionary_attr(self.some(|it| (context.name(it.bytes()), it.attr(depth))))
            }
            5 => context.dense_array_attr(Type::I64, &self.some(|it| it.rng.random())),
            6 => {
                context.intern_attr(AttrKind::Location(context.location_kind(self.location(depth))))
            }
            _ => {
                // The longest is printed in hexadecimal.
                let length = *[1, 3, 101].choose(&mut self.rng).unwrap();
                let elements: Vec<_> = (0..length).map(|_| self.scalar(ty)).collect();
                context.dense_attr(context.vector_type(length, ty), &elements)
            }
        }
    }

    /// Fills `block` with operations of an unknown dialect, which see the values in `visible`.
    fn fill(&mut self, module: &mut Module, block: Block, mut visible: Vec<Value>, depth: u32) {
        visible.extend(module.arguments(block));
        for _ in 0..self.rng.random_range(1..4) {
            let regions =
                if depth > 0 { self.some(|_| module.create_region()) } else { Vec::new() };
            for &region in &regions {
                for types in self.some(|it| it.some(|it| it.ty(1))) {
                    let inner = module.append_block(region, &types);
                    self.fill(module, inner, visible.clone(), depth - 1);
                }
            }
            let operands = self.some(|it| visible.choose(&mut it.rng).copied());
            let entries = self.some(|it| (it.context.name(it.bytes()), it.attr(2)));
            let parts = OpParts {
                operands: &operands.into_iter().flatten().collect::<Vec<_>>(),
                result_types: &self.some(|it| it.ty(1)),
                attributes: module.dictionary_attr(entries),
                regions: &regions,
                ..OpParts::new(module.intern_op_name("t.op"), self.location(2))
            };
            let op = module.create_op(&parts, Some(InsertPoint::End(block)));
            visible.extend(module.results(op).iter());
        }
    }
}

#[test]
fn types_and_attributes() {
    let context = context();
    let mut generator = Generator { context: &context, rng: SmallRng::seed_from_u64(1) };
    for _ in 0..1500 {
        let (ty, attr) = (generator.ty(3), generator.attr(3));
        let (ty_text, attr_text) = (context.show_type(ty), context.show_attr(attr));
        assert_eq!(text::parse_type(&context, &ty_text), Ok(ty), "{ty_text}");
        assert_eq!(text::parse_attr(&context, &attr_text), Ok(attr), "{attr_text}");
    }
}

#[test]
fn every_float_of_up_to_eight_bits() {
    let context = context();
    for &format in FloatFormat::ALL.iter().filter(|format| format.width() <= 8) {
        for bits in 0..1 << format.width() {
            let attr = context.float_attr(Type::float(format), bits);
            let text = context.show_attr(attr);
            assert_eq!(text::parse_attr(&context, &text), Ok(attr), "{text}");
        }
    }
}

#[test]
fn random_modules() {
    for seed in 0..30 {
        let context = context();
        let mut module = Module::new(context.clone());
        let body = module.body();
        Generator { context: &context, rng: SmallRng::seed_from_u64(seed) }.fill(
            &mut module,
            body,
            Vec::new(),
            2,
        );
        let options = PrintOptions::new().debug_info(true).generic(seed % 2 == 0);
        let printed = text::print_with(&module, &options);
        assert_eq!(text::print_with(&read(&printed), &options), printed, "seed {seed}");
    }
}

#[test]
fn both_forms_of_every_file_test_are_one_module() {
    let samples = crate::samples();
    let modules = samples.iter().filter_map(|text| text::parse_with(&context(), text, &OPEN).ok());
    let mut count = 0;
    for module in modules {
        let (custom, generic) = (module.to_string(), text::print_with(&module, &GENERIC));
        assert_eq!(read(&generic).to_string(), custom);
        assert_eq!(read(&custom).to_string(), custom);
        count += 1;
    }
    assert!(count > 20, "only {count} file tests are valid");
}
