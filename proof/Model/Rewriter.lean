import Model.IR

/-!
# The rewriter and its journal

A pattern reaches the IR only through these edits. Each adds entries to a journal, and a rollback
undoes the entries one by one. No copy of the IR is kept.
-/

namespace Pebble

/-- One call of the rewriter. `before := none` stands for the end of the block. -/
inductive Edit
  /-- Makes an operation. It gets the next free number. -/
  | create (op : Op) (before : Option Nat)
  | modify (id : Nat) (attributes : List Attr) (operands : List Value) (successors : List Nat)
  | setOperands (id : Nat) (operands : List Value)
  /-- Adds, moves or removes blocks. -/
  | setRegions (id : Nat) (regions : List (List Nat))
  /-- Gives the arguments of a block other types. -/
  | setArguments (block : Nat) (types : List String)
  | move (id : Nat) (block : Nat) (before : Option Nat)
  /-- Promises to replace an operation. With no values, it promises to erase it. -/
  | replace (id : Nat) (values : List Value)
  /-- Promises to replace values whose owner stays, such as the arguments of an inlined block. -/
  | replaceValues (owner : Owner) (values : List Value)

/-- One primitive change, with what it takes to undo it. -/
inductive Entry
  | allocated
  | overwrote (id : Nat) (old : Op)
  | linked (position : Nat)
  | unlinked (position id : Nat)
  | retyped
  | killed (count : Nat)
  | substituted

def Draft.undo (d : Draft) : Entry → Draft
  | .allocated => { d with ops := d.ops.pop }
  | .overwrote id old => { d with ops := d.ops.setIfInBounds id old }
  | .linked position => { d with order := d.order.eraseIdx position }
  | .unlinked position id => { d with order := d.order.insertIdx position id }
  | .retyped => { d with arguments := d.arguments.tail }
  | .killed count => { d with dead := d.dead.drop count }
  | .substituted => { d with replacements := d.replacements.tail }

/-- Undoes `entries`, of which the latest comes first. -/
def Draft.undoAll (d : Draft) (entries : List Entry) : Draft := entries.foldl Draft.undo d

def positionOf (order : List Nat) : (before : Option Nat) → Nat
  | some id => order.idxOf id
  | none => order.length

def Draft.update (d : Draft) (id : Nat) (change : Op → Op) : Option (Draft × List Entry) :=
  d.ops[id]?.map fun old =>
    ({ d with ops := d.ops.setIfInBounds id (change old) }, [.overwrote id old])

/-- The edited draft and the new entries, the latest first. A misuse gives nothing, such as
replacing a dead operation, or replacing a value with one that stands for it. -/
def Draft.perform (d : Draft) : Edit → Option (Draft × List Entry)
  | .create op before =>
    let position := positionOf d.order before
    some ({ d with ops := d.ops.push op, order := d.order.insertIdx position d.ops.size },
      [.linked position, .allocated])
  | .modify id attributes operands successors =>
    d.update id ({ · with attributes, operands, successors })
  | .setOperands id operands => d.update id ({ · with operands })
  | .setRegions id regions => d.update id ({ · with regions })
  | .setArguments block types =>
    some ({ d with arguments := (block, types) :: d.arguments }, [.retyped])
  | .move id block before => do
    let old ← d.ops[id]?
    guard (id ∈ d.order)
    let source := d.order.idxOf id
    let others := d.order.eraseIdx source
    let position := positionOf others before
    let ops := d.ops.setIfInBounds id { old with block }
    some ({ d with ops, order := others.insertIdx position id },
      [.linked position, .unlinked source id, .overwrote id old])
  | .replace id values =>
    let values := values.map (resolve d.replacements)
    let killed := id :: d.nested id
    if (d.live id).isSome ∧ ∀ v ∈ values, v.owner ≠ .op id then
      some ({ d with dead := killed ++ d.dead, replacements := (.op id, values) :: d.replacements },
        [.killed killed.length, .substituted])
    else none
  | .replaceValues owner values =>
    let values := values.map (resolve d.replacements)
    if ∀ v ∈ values, v.owner ≠ owner then
      some ({ d with replacements := (owner, values) :: d.replacements }, [.substituted])
    else none

/-- Performs edits up to the first misuse, and tells whether there was none. -/
def Draft.performAll (d : Draft) : List Edit → Draft × List Entry × Bool
  | [] => (d, [], true)
  | edit :: edits =>
    match d.perform edit with
    | none => (d, [], false)
    | some (next, entries) =>
      let (last, later, ok) := next.performAll edits
      (last, later ++ entries, ok)

end Pebble
