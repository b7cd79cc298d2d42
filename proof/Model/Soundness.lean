import Model.Conversion
import Model.Semantics

/-!
# The local fact that a pattern owes

A replacement is a small function of the root's operands, like the `@tgt` of `pebble-check`. It must
refine the root on all values of these operands. No module is run here, and no user of the root.
-/

namespace Pebble

inductive Ref
  /-- An operand of the root. -/
  | operand (index : Nat)
  /-- A result of an earlier operation of the replacement. -/
  | result (op index : Nat)

structure NewOp where
  name : String
  attributes : List Attr := []
  operands : List Ref := []
  /-- Whether it takes over the regions and successors of the root. -/
  inherits : Bool := false

structure Replacement where
  ops : List NewOp
  results : List Ref

def Ref.read (operands : List Val) (made : List (List Val)) : Ref → Option Val
  | .operand index => operands[index]?
  | .result op index => made[op]?.bind (·[index]?)

/-- Goes on with the values of `refs`. It is undefined behavior if one does not exist. -/
def withRefs (operands : List Val) (made : List (List Val)) (refs : List Ref)
    (next : List Val → Behavior (List Val)) : Behavior (List Val) :=
  if ∀ ref ∈ refs, (ref.read operands made).isSome then
    next (refs.map fun ref => (ref.read operands made).join)
  else .undefined

def runNew (meaning : Meaning) (operands : List Val) (regions : List Region) (results : List Ref) :
    List NewOp → (made : List (List Val)) → Behavior (List Val)
  | [], made => withRefs operands made results .pure
  | op :: ops, made =>
    withRefs operands made op.operands fun values =>
      (meaning op.name op.attributes values (if op.inherits then regions else [])).bind fun own =>
        runNew meaning operands regions results ops (made ++ [own])

def Replacement.run (r : Replacement) (meaning : Meaning) (operands : List Val)
    (regions : List Region) : Behavior (List Val) :=
  runNew meaning operands regions r.results r.ops []

/-- The value for a reference, where the new operations are numbered from `first`. -/
def Ref.value (inputs : List Value) (first : Nat) : Ref → Value
  | .operand index => inputs[index]?.getD ⟨.op first, 0⟩
  | .result op index => ⟨.op (first + op), index⟩

def NewOp.build (new : NewOp) (root : Op) (value : Ref → Value) : Op where
  name := new.name
  attributes := new.attributes
  operands := new.operands.map value
  regions := if new.inherits then root.regions else []
  successors := if new.inherits then root.successors else []
  block := root.block

/-- Builds the replacement on `inputs` just before the root, takes the root's regions from it, and
replaces it. -/
def Replacement.edits (r : Replacement) (call : Call) (inputs : List Value) : List Edit :=
  let value := Ref.value inputs call.draft.ops.size
  (r.ops.map (·.build call.op value)).map (.create · call.id) ++
    [.setRegions call.id [], .replace call.id (r.results.map value)]

/-- The operation that defines `v` can give `x`. So a pattern may rely on a constant operand. -/
def Module.CanGive (m : Module) (meaning : Meaning) (v : Value) (x : Val) : Prop :=
  ∀ id op, v.owner = .op id → m.ops[id]? = some op → ∃ operands regions events results,
    meaning op.name op.attributes operands regions events (.next results) ∧
      results[v.index]? = some x

/-- `new` refines `op`, whatever values its `operands` hold and whatever its regions do. -/
def RefinesOp (meaning : Meaning) (m : Module) (op : Op) (operands : List Value)
    (new : (Value → Val) → List Region → Behavior (List Val)) : Prop :=
  ∀ valueOf regions, (∀ v ∈ operands, m.CanGive meaning v (valueOf v)) →
    new valueOf regions ⊑ meaning op.name op.attributes (operands.map valueOf) regions

inductive Script.Sound (meaning : Meaning) (call : Call) : Script → Prop
  /-- It may do anything at all before it gives up. -/
  | givesUp (edits) : Sound meaning call { edits, givesUp := true }
  /-- It replaces the root, and builds on the adaptor or on the old operands. -/
  | replaces (r : Replacement) (inputs) : inputs = call.adaptor ∨ inputs = call.op.operands →
    RefinesOp meaning call.draft.toModule call.op call.adaptor
      (fun valueOf => r.run meaning (call.adaptor.map valueOf)) →
    Sound meaning call { edits := r.edits call inputs }
  /-- It gives the root other attributes, or rearranges its operands. -/
  | modifies (attributes) (operands converted : List Value) :
    converted = operands.map (resolve call.draft.replacements) → converted ⊆ call.adaptor →
    RefinesOp meaning call.draft.toModule call.op call.adaptor
      (fun valueOf => meaning call.op.name attributes (converted.map valueOf)) →
    Sound meaning call { edits := [.modify call.id attributes operands call.op.successors] }

def Pattern.Sound (p : Pattern) (meaning : Meaning) : Prop :=
  ∀ call, call.op.name = p.root → (p.run call).Sound meaning call

structure Conversion.Sound (c : Conversion) (meaning : Meaning) : Prop where
  patterns : ∀ p ∈ c.patterns, p.Sound meaning
  fold : ∀ call, ∀ script ∈ c.fold call, script.Sound meaning call

end Pebble
