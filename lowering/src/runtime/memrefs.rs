//! The meanings of the functions of MLIR's runner that print and copy memrefs.
//!
//! The meaning of a memref is the scalars of its descriptor, so the same definitions work before
//! and after lowering.

use pebble_dialects::vector::NumberPrinter;
use pebble_ir::Type;
use pebble_ir::meaning::{Core, Meaning, Output, Precision, Shape, Sort, Term, Val};

pub(super) fn externals(name: &str) -> Option<Meaning> {
    if name == "memrefCopy" {
        return Some(copy);
    }
    let name = name.strip_prefix("_mlir_ciface_").unwrap_or(name).strip_prefix("printMemref")?;
    macro_rules! printers {
        ($($suffix:literal: $element:expr;)*) => {$(
            if let Some(form) = name.strip_suffix($suffix) {
                return Some(match form {
                    "" => |m| print(m, Buffer::unranked(m), $element),
                    "Shape" => |m| print_shape(m, Buffer::unranked(m)),
                    "0d" => |m| print(m, Buffer::ranked(m, 0), $element),
                    "1d" => |m| print(m, Buffer::ranked(m, 1), $element),
                    "2d" => |m| print(m, Buffer::ranked(m, 2), $element),
                    "3d" => |m| print(m, Buffer::ranked(m, 3), $element),
                    "4d" => |m| print(m, Buffer::ranked(m, 4), $element),
                    _ => return None,
                });
            }
        )*};
    }
    printers! {
        "I8": Element::Character;
        "I16": Element::Signed(Type::I16);
        "I32": Element::Signed(Type::I32);
        "I64": Element::Signed(Type::I64);
        "Ind": Element::Index;
        "BF16": Element::Float(Type::BF16);
        "F16": Element::Float(Type::F16);
        "F32": Element::Float(Type::F32);
        "F64": Element::Float(Type::F64);
        "C32": Element::Complex(Type::F32);
        "C64": Element::Complex(Type::F64);
    }
    None
}

/// An element type, classified by how a C++ stream prints it.
#[derive(Clone, Copy)]
enum Element {
    Character,
    Signed(Type),
    Index,
    Float(Type),
    Complex(Type),
}

impl Element {
    fn shape(self, m: &Core<'_>) -> Shape {
        match self {
            Element::Character => m.shape(Type::I8),
            Element::Index => m.shape(Type::INDEX),
            Element::Signed(ty) | Element::Float(ty) => m.shape(ty),
            Element::Complex(part) => Shape::array(m.shape(part), 2),
        }
    }

    fn print<'m>(self, m: &Core<'m>, value: &Val<'m>) {
        let float = |at| NumberPrinter::Float(Precision::F64).print(m, value.at(at).defined());
        match self {
            Element::Character => m.print(Output::Byte(value.defined())),
            Element::Signed(_) => m.print(Output::Decimal(value.defined())),
            Element::Index => NumberPrinter::Unsigned.print(m, value.defined().zext(64)),
            Element::Float(_) => float(0),
            Element::Complex(_) => {
                text(m, "(");
                float(0);
                text(m, ",");
                float(1);
                text(m, ")");
            }
        }
    }
}

/// A memref whose ranked descriptor is in memory. Its rank, offset, sizes and strides are handled
/// as 64-bit integers.
#[derive(Clone, Copy)]
struct Buffer<'m> {
    rank: Term<'m>,
    descriptor: Term<'m>,
    is_unranked: bool,
}

impl<'m> Buffer<'m> {
    /// The argument of a function that takes an unranked memref, or a pointer to one.
    fn unranked(m: &Core<'m>) -> Buffer<'m> {
        match arguments(m)[..] {
            [rank, descriptor] => Buffer { rank: rank.sext(64), descriptor, is_unranked: true },
            _ => Buffer::behind(m, m.operand(0).defined()),
        }
    }

    /// The unranked memref at `pointer`.
    fn behind(m: &Core<'m>, pointer: Term<'m>) -> Buffer<'m> {
        let both = m.load(pointer, &Shape::structure([m.shape(Type::INDEX), Sort::Pointer.into()]));
        Buffer {
            rank: both.at(0).defined().sext(64),
            descriptor: both.at(1).defined(),
            is_unranked: true,
        }
    }

    /// The argument of a function that takes a memref of `rank`, or a pointer to one.
    fn ranked(m: &Core<'m>, rank: i64) -> Buffer<'m> {
        let descriptor = match &m.operands()[..] {
            [pointer] if pointer.scalars().len() == 1 => pointer.defined(),
            operands => {
                let parts: Vec<_> = operands.iter().flat_map(Val::scalars).copied().collect();
                m.require(parts.len() as i64 == 3 + 2 * rank, "its memref has the wrong rank");
                let shape = Shape::structure(parts.iter().map(|part| part.value.sort().into()));
                let place = m.local(&shape);
                for (index, &part) in (0..).zip(&parts) {
                    m.store(place.offset_by(shape.member(index).map_or(0, |it| it.1 as i64)), part);
                }
                place
            }
        };
        Buffer { rank: m.int(64, rank), descriptor, is_unranked: false }
    }

    /// Loads the integer at index `place` after the two pointers: the offset, then the sizes, then
    /// the strides.
    fn number(self, m: &Core<'m>, place: Term<'m>) -> Term<'m> {
        let (index, pointer) = (m.shape(Type::INDEX), Shape::from(Sort::Pointer));
        let bytes = place * index.size() as i64 + 2 * pointer.size() as i64;
        m.load(self.descriptor.offset_by(bytes), &index).defined().sext(64)
    }

    fn offset(self, m: &Core<'m>) -> Term<'m> {
        self.number(m, m.int(64, 0))
    }

    fn size(self, m: &Core<'m>, dimension: Term<'m>) -> Term<'m> {
        self.number(m, dimension + 1)
    }

    fn stride(self, m: &Core<'m>, dimension: Term<'m>) -> Term<'m> {
        self.number(m, dimension + self.rank + 1)
    }

    fn count(self, m: &Core<'m>) -> Term<'m> {
        let [count] = repeat(m, self.rank, [m.int(64, 1)], |dimension, [count]| {
            [count * self.size(m, dimension)]
        });
        count
    }

    /// Returns the address of the element with the row-major index `number`, and how many of its
    /// trailing subscripts are 0.
    fn locate(
        self,
        m: &Core<'m>,
        number: Term<'m>,
        element_size: Term<'m>,
    ) -> (Term<'m>, Term<'m>) {
        let start = [number, self.offset(m), m.int(64, 0)];
        let [_, place, zeros] = repeat(m, self.rank, start, |done, [rest, place, zeros]| {
            let dimension = self.rank - done - 1;
            let size = self.size(m, dimension);
            let subscript = rest.urem(size);
            let is_zero_too = subscript.eq(0) & zeros.eq(done);
            [
                rest.udiv(size),
                place + subscript * self.stride(m, dimension),
                zeros + is_zero_too.zext(64),
            ]
        });
        let pointer = Shape::from(Sort::Pointer);
        let aligned = m.load(self.descriptor.offset_by(pointer.size() as i64), &pointer).defined();
        (aligned.offset_by(place * element_size), zeros)
    }
}

fn arguments<'m>(m: &Core<'m>) -> Vec<Term<'m>> {
    let scalars: Vec<_> = m.operands().iter().flat_map(Val::scalars).copied().collect();
    scalars.into_iter().map(|scalar| scalar.defined()).collect()
}

/// Builds a loop that calls `step` with each number below `count` and the results of the previous
/// step.
fn repeat<'m, const N: usize>(
    m: &Core<'m>,
    count: Term<'m>,
    start: [Term<'m>; N],
    step: impl FnOnce(Term<'m>, [Term<'m>; N]) -> [Term<'m>; N],
) -> [Term<'m>; N] {
    let state = |number: Term<'m>, carried: [Term<'m>; N]| -> Vec<Val<'m>> {
        [number].into_iter().chain(carried).map(Val::from).collect()
    };
    let first = state(m.int(64, 0), start);
    let (head, body, end) = (m.label_like(&first), m.label([]), m.label([]));
    m.jump(head.with(&first));
    let values = m.resume(head);
    let (number, carried) =
        (values[0].defined(), std::array::from_fn(|at| values[at + 1].defined()));
    m.branch(number.slt(count), body.with(&[]), end.with(&[]));
    m.resume(body);
    let next = step(number, carried);
    m.jump(head.with(&state(number + 1, next)));
    m.resume(end);
    carried
}

fn times<'m>(m: &Core<'m>, count: Term<'m>, step: impl FnOnce(Term<'m>)) {
    repeat(m, count, [], |number, none| {
        step(number);
        none
    });
}

fn text(m: &Core<'_>, text: &str) {
    m.print(Output::Bytes(text.as_bytes()));
}

fn copy(m: &Core<'_>) {
    let size = m.operand(0).defined().zext(64);
    let [source, target] = [1, 2].map(|index| Buffer::behind(m, m.operand(index).defined()));
    times(m, source.count(m), |number| {
        m.copy(target.locate(m, number, size).0, source.locate(m, number, size).0, size);
    });
}

/// Prints the header line. The address that the runner prints differs from run to run, so this
/// prints `0x0`, which makes outputs comparable.
fn print_header<'m>(m: &Core<'m>, buffer: Buffer<'m>) {
    text(
        m,
        if buffer.is_unranked {
            "Unranked Memref base@ = 0x0 rank = "
        } else {
            "Memref base@ = 0x0 rank = "
        },
    );
    m.print(Output::Decimal(buffer.rank));
    text(m, " offset = ");
    m.print(Output::Decimal(buffer.offset(m)));
    let list = |start, number: &dyn Fn(Term<'m>) -> Term<'m>| {
        text(m, start);
        times(m, buffer.rank, |dimension| {
            m.when(dimension.ne(0), || text(m, ", "));
            m.print(Output::Decimal(number(dimension)));
        });
        text(m, "]");
    };
    list(" sizes = [", &|dimension| buffer.size(m, dimension));
    list(" strides = [", &|dimension| buffer.stride(m, dimension));
}

fn print_shape<'m>(m: &Core<'m>, buffer: Buffer<'m>) {
    print_header(m, buffer);
    text(m, "\n");
}

fn print<'m>(m: &Core<'m>, buffer: Buffer<'m>, element: Element) {
    print_header(m, buffer);
    text(m, " data = \n");
    let (shape, count) = (element.shape(m), buffer.count(m));
    m.undefined_if(count.eq(0), "the runner reads the first element of an empty memref");
    let repeated = |count, part| times(m, count, |_| text(m, part));
    let depth = buffer.rank.eq(0).select(m.int(64, 1), buffer.rank);
    repeated(depth, "[");
    times(m, count, |number| {
        let (address, new_lists) = buffer.locate(m, number, m.int(64, shape.size() as i64));
        m.when(number.ne(0), || {
            repeated(new_lists, "]");
            text(m, ", ");
            m.when(new_lists.ne(0), || text(m, "\n"));
            repeated(buffer.rank - new_lists, " ");
            repeated(new_lists, "[");
        });
        element.print(m, &m.load(address, &shape));
    });
    repeated(depth, "]");
    text(m, "\n");
}
