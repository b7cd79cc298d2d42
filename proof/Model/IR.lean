/-!
# The IR

SSA operations in blocks, with regions and successors, as in `ir/src/module`. Operations and blocks
are named by numbers, which stand for the handles of the Rust code.
-/

namespace Pebble

/-- What defines a value: an operation, as a result, or a block, as an argument. -/
inductive Owner
  | op (id : Nat)
  | block (id : Nat)
  deriving DecidableEq, Repr

structure Value where
  owner : Owner
  index : Nat
  deriving DecidableEq, Repr

/-- An operation lists the types that it takes and gives among its attributes, in order. -/
inductive Attr
  | number (value : Nat)
  | text (text : String)
  | operandType (type : String)
  | resultType (type : String)
  deriving DecidableEq, Repr

structure Op where
  name : String
  /-- All else that belongs to the operation itself: its properties, attributes and types. -/
  attributes : List Attr := []
  operands : List Value := []
  /-- The blocks of each region, the entry first. -/
  regions : List (List Nat) := []
  successors : List Nat := []
  /-- The block that it is in. -/
  block : Nat
  deriving DecidableEq, Repr

structure Module where
  /-- Every operation that was ever made, by its number. Number 0 is the root. -/
  ops : Array Op
  /-- The operations that are in the module. Those of one block run in this order. -/
  order : List Nat
  /-- The types of the arguments of each block. The first entry for a block holds. -/
  arguments : List (Nat × List String) := []
  deriving DecidableEq, Repr

/-- The operations of `block` with their numbers, in order. -/
def Module.body (m : Module) (block : Nat) : List (Nat × Op) :=
  m.order.filterMap fun id => (m.ops[id]?.filter (·.block == block)).map (id, ·)

/-- The operations nested in `id`, down to `depth`. `arrange` orders the blocks of a region. -/
def Module.below (m : Module) (arrange : List Nat → List Nat) : (depth id : Nat) → List Nat
  | 0, _ => []
  | depth + 1, id =>
    let blocks := ((m.ops[id]?.map (·.regions)).getD []).flatMap arrange
    (blocks.flatMap m.body).flatMap fun (inner, _) => inner :: m.below arrange depth inner

/-- All that is nested in `id`, in the order of the text. -/
def Module.nested (m : Module) (id : Nat) : List Nat :=
  m.below (fun blocks => blocks) m.ops.size id

def Module.typeOf (m : Module) : Value → Option String
  | ⟨.block id, index⟩ => do (← m.arguments.lookup id)[index]?
  | ⟨.op id, index⟩ => do
    ((← m.ops[id]?).attributes.filterMap fun | .resultType type => some type | _ => none)[index]?

/-- A cast is no operation here. It stands wherever an operation takes another type than its operand
has, and it keeps the bits. These are the places of the casts among the operands of `id`. -/
def Module.casts (m : Module) (id : Nat) : List Nat :=
  m.ops[id]?.toList.flatMap fun op =>
    let taken := op.attributes.filterMap fun | .operandType type => some type | _ => none
    (op.operands.zip taken).zipIdx.filterMap fun ((v, type), index) =>
      if m.typeOf v = some type then none else some index

/-- A module in the middle of a conversion. Replacing and erasing wait for the end, as in
`conversion/src/rewriter/pending.rs`: old operations stay in their blocks and keep their users. -/
structure Draft extends Module where
  /-- The operations that were replaced or erased, and all that was nested in them. -/
  dead : List Nat := []
  /-- What stands for the values of each owner, the latest replacement first. -/
  replacements : List (Owner × List Value) := []
  deriving DecidableEq

/-- An operation that an earlier conversion has erased counts as dead. -/
def Module.toDraft (m : Module) : Draft :=
  { toModule := m, dead := (List.range m.ops.size).filter (· ∉ m.order) }

/-- The operation `id`, unless it is dead. -/
def Draft.live (d : Draft) (id : Nat) : Option Op :=
  if id ∈ d.dead then none else d.ops[id]?

/-- Puts `values` in place of those of `owner`. -/
def substitute (owner : Owner) (values : List Value) (v : Value) : Value :=
  if v.owner = owner then values[v.index]?.getD v else v

/-- The latest stand-in for a value. -/
def resolve : List (Owner × List Value) → Value → Value
  | [], v => v
  | (owner, values) :: earlier, v => substitute owner values (resolve earlier v)

def Op.rename (f : Value → Value) (op : Op) : Op := { op with operands := op.operands.map f }

/-- Carries out what was promised: users get the stand-ins, and dead operations go. -/
def Draft.finish (d : Draft) : Module where
  ops := d.ops.map (Op.rename (resolve d.replacements))
  order := d.order.filter (· ∉ d.dead)
  arguments := d.arguments

end Pebble
