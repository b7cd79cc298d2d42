//! Reads types.

use pebble_dialects::llvm::{self, FuncType, StructBody, StructType};
use pebble_ir::text::limits;
use pebble_ir::{Dimension, FloatFormat, Param, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::lexer::{Kind, Token};
use super::reader::{Read, Reader};

#[derive(Default)]
pub(super) struct Types {
    /// The named types, keyed by the token index of their definition. `None` marks a type that is
    /// still being read.
    named: FxHashMap<usize, Option<Type>>,
    extents: FxHashMap<Type, Extent>,
}

/// The depth and size of a type or metadata node after all names in it are expanded.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub depth: usize,
    pub size: usize,
}

impl Extent {
    pub fn holding(parts: impl IntoIterator<Item = Extent>) -> Extent {
        parts.into_iter().fold(Extent { depth: 1, size: 1 }, |whole, part| Extent {
            depth: whole.depth.max(part.depth + 1),
            size: whole.size.saturating_add(part.size.max(1)),
        })
    }
}

/// The type written in a call: either the result type or the whole signature of the callee.
pub(super) enum Stated {
    Result(Option<Type>),
    Signature(Type),
}

impl<'a> Reader<'a> {
    /// Reads the type of a value.
    pub fn ty(&mut self) -> Read<Type> {
        let first = self.peek();
        match self.stated_type()? {
            Stated::Result(Some(ty)) => Ok(ty),
            _ => Err(self.error(first, "no value has this type")),
        }
    }

    pub fn stated_type(&mut self) -> Read<Stated> {
        let mut stated = Stated::Result(self.result_type()?);
        loop {
            stated = match stated {
                Stated::Result(result) if self.eat("(") => {
                    let (inputs, variadic) = self.nested(|r| r.parameters(Self::ty))?;
                    let ty = FuncType { inputs: &inputs, result, variadic }.intern(self.cx);
                    Stated::Signature(self.holding(ty, &[&inputs[..], result.as_slice()].concat())?)
                }
                // LLVM still accepts `i8*` as `ptr`.
                _ if self.eat("*") => Stated::Result(Some(llvm::ptr_type(self.cx))),
                _ => return Ok(stated),
            };
        }
    }

    /// Reads parameters up to the closing parenthesis. Also returns whether they end in `...`.
    pub fn parameters<T>(
        &mut self,
        mut parameter: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<(Vec<T>, bool)> {
        let all = self.list(")", |r| match r.ahead(1).is(")") && r.eat("...") {
            true => Ok(None),
            false => parameter(r).map(Some),
        })?;
        let variadic = all.last().is_some_and(Option::is_none);
        Ok((all.into_iter().flatten().collect(), variadic))
    }

    fn result_type(&mut self) -> Read<Option<Type>> {
        if self.eat("void") { Ok(None) } else { self.nested(Self::plain_type).map(Some) }
    }

    fn plain_type(&mut self) -> Read<Type> {
        if let Some(name) = self.eat_kind(Kind::Local) {
            return self.named_type(name);
        }
        if self.at_struct() {
            return self.structure(None);
        }
        let (cx, word, token) = (self.cx, self.word(), self.advance());
        Ok(match word {
            "half" => Type::float(FloatFormat::F16),
            "bfloat" => Type::float(FloatFormat::BF16),
            "float" => Type::float(FloatFormat::F32),
            "double" => Type::float(FloatFormat::F64),
            "x86_fp80" => Type::float(FloatFormat::F80),
            "fp128" => Type::float(FloatFormat::F128),
            "ppc_fp128" | "x86_amx" | "token" | "metadata" => self.dialect_type(word, &[]),
            "ptr" => llvm::ptr_type_in(cx, self.address_space()?),
            "[" => {
                let (length, element) = self.sequence("]")?;
                self.holding(llvm::array_type(cx, length, element), &[element])?
            }
            "<" => self.vector(token)?,
            "target" => self.target_type()?,
            _ => match word.strip_prefix('i').and_then(|digits| digits.parse().ok()) {
                Some(width @ 1..=limits::INTEGER_WIDTH) => cx.int_type(width),
                Some(_) => {
                    let most = limits::INTEGER_WIDTH;
                    return Err(self.error(token, format!("an integer has 1 to {most} bits")));
                }
                None => {
                    let found = self.show(token);
                    return Err(self.error(token, format!("expected a type, but found {found}")));
                }
            },
        })
    }

    fn at_struct(&self) -> bool {
        self.at("{") || self.at("<") && self.ahead(1).is("{") && !self.ahead(2).is("x")
    }

    /// Reads an optional `addrspace(N)`. The default is 0.
    pub fn address_space(&mut self) -> Read<u32> {
        let space = if self.eat("addrspace") { self.parenthesized(Self::number)? } else { 0 };
        if space >= 1 << 24 {
            return Err(self.error(self.last(), "an address space must be below 2^24"));
        }
        self.layout.note_space(space);
        Ok(space)
    }

    fn sequence(&mut self, close: &str) -> Read<(u64, Type)> {
        let length = self.number::<u64>()?;
        if length > i64::MAX as u64 {
            return Err(self.error(self.last(), "a length must be below 2^63"));
        }
        self.expect("x")?;
        let element = self.ty()?;
        self.expect(close).map(|()| (length, element))
    }

    fn vector(&mut self, open: Token<'a>) -> Read<Type> {
        let is_scalable = self.eat("vscale");
        if is_scalable {
            self.expect("x")?;
        }
        let (length, element) = self.sequence(">")?;
        if self.cx.scalar_width(element).is_none() && !llvm::is_ptr(self.cx, element) {
            return Err(self.error(open, "a vector holds integers, floats or pointers"));
        }
        if !(1..1 << 32).contains(&length) {
            return Err(self.error(open, "a vector has 1 to 2^32 - 1 lanes"));
        }
        let lanes =
            if is_scalable { Dimension::Scalable(length) } else { Dimension::Fixed(length) };
        Ok(self.cx.intern_type(TypeKind::Vector([lanes].into(), element)))
    }

    fn structure(&mut self, name: Option<Token<'a>>) -> Read<Type> {
        let packed = self.eat("<");
        self.expect("{")?;
        let fields = self.list("}", Self::ty)?;
        if packed {
            self.expect(">")?;
        }
        let name = name.map(|name| self.cx.name(name.bytes()));
        let body = StructBody::Fields { fields: &fields, packed };
        self.holding(StructType { name, body }.intern(self.cx), &fields)
    }

    fn target_type(&mut self) -> Read<Type> {
        self.expect("(")?;
        let mut params = vec![Param::Attr(self.string()?)];
        let mut held = Vec::new();
        while self.eat(",") {
            if params.len() == held.len() + 1 && self.word().parse::<u32>().is_err() {
                held.push(self.ty()?);
                params.extend(held.last().copied().map(Param::Type));
            } else {
                params.push(Param::Int(self.number::<u32>()?.into()));
            }
        }
        self.expect(")")?;
        self.holding(self.dialect_type("target", &params), &held)
    }

    fn dialect_type(&self, name: &str, params: &[Param]) -> Type {
        let is_named =
            |it: &&&pebble_ir::definition::TypeDef| it.name.strip_prefix("llvm.") == Some(name);
        let definition = llvm::DIALECT.types.iter().find(is_named).expect("the dialect has it");
        self.cx.dialect_type(definition, params)
    }

    fn named_type(&mut self, name: Token<'a>) -> Read<Type> {
        let start = self.definition(name)?;
        let ty = match self.types.named.get(&start) {
            Some(&Some(ty)) => ty,
            Some(None) => {
                return Err(self.error(name, format!("{} contains itself", self.show(name))));
            }
            None => {
                self.types.named.insert(start, None);
                let ty = self.elsewhere(start, |r| r.type_definition(name))?;
                // The name is printed at each use too.
                self.types.extents.entry(ty).or_default().size += name.text.len() / 8;
                self.types.named.insert(start, Some(ty));
                ty
            }
        };
        self.expand(self.extent(ty).size).map(|()| ty)
    }

    /// Reads what follows `name =`.
    pub fn type_definition(&mut self, name: Token<'a>) -> Read<Type> {
        self.expect("type")?;
        if self.eat("opaque") {
            let name = Some(self.cx.name(name.bytes()));
            return Ok(StructType { name, body: StructBody::Opaque }.intern(self.cx));
        }
        if self.at_struct() { self.structure(Some(name)) } else { self.ty() }
    }

    pub fn extent(&self, ty: Type) -> Extent {
        self.types.extents.get(&ty).copied().unwrap_or_default()
    }

    /// Records the extent of `ty`, which consists of `parts`, and returns `ty` unless it is too
    /// deep.
    fn holding(&mut self, ty: Type, parts: &[Type]) -> Read<Type> {
        let extent = Extent::holding(parts.iter().map(|&part| self.extent(part)));
        self.types.extents.insert(ty, extent);
        self.check_depth(extent.depth).map(|()| ty)
    }
}
