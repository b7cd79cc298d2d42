import Model.Behavior
import Model.IR

/-!
# What a module does

The meaning of each kind of operation is a parameter. This file adds what all dialects share: how
values, blocks and regions connect the operations.
-/

namespace Pebble

/-- What happens once control enters a block with these arguments. -/
abbrev Region := List Val → Behavior (List Val)

/-- What an operation does, given its operands, and then its regions and successors. It may run each
of those any number of times. A branch is an operation that runs a successor. -/
abbrev Meaning := (name : String) → List Attr → List Val → List Region → Behavior (List Val)

def Region.Refines (target source : Region) : Prop :=
  ∀ xs ys, ValsRefine xs ys → target xs ⊑ source ys

/-- No operation can tell poison from a value, or a region from one that refines it. -/
def Meaning.Monotone (meaning : Meaning) : Prop :=
  ∀ name attributes xs ys rs ss, ValsRefine xs ys → Pointwise Region.Refines rs ss →
    meaning name attributes xs rs ⊑ meaning name attributes ys ss

structure Env where
  /-- The values that are in scope. -/
  values : Owner → Option (List Val) := fun _ => none
  /-- The blocks that control is in or has come through. A branch back to one of them runs it in the
  scope that it had then, so a loop defines its values anew. -/
  blocks : Nat → Option Region := fun _ => none

def Env.read (env : Env) (v : Value) : Option Val := (env.values v.owner).bind (·[v.index]?)

def Env.get (env : Env) (v : Value) : Val := (env.read v).join

def Env.set (env : Env) (owner : Owner) (values : List Val) : Env :=
  { env with values := fun o => if o = owner then some values else env.values o }

def Env.remember (env : Env) (block : Nat) (again : Region) : Env :=
  { env with blocks := fun b => if b = block then some again else env.blocks b }

/-- The blocks that an operation may pass control to. -/
def Op.targets (op : Op) : List Nat := op.regions.filterMap List.head? ++ op.successors

/-- Runs operations in turn. To break the rules of SSA is undefined behavior: to use a value that is
not in scope, or to define one that is. -/
def runOps (meaning : Meaning) (enter : Env → Nat → Region) : List (Nat × Op) → Env → Behavior Env
  | [], env => .pure env
  | (id, op) :: rest, env =>
    if env.values (.op id) = none ∧ ∀ v ∈ op.operands, (env.read v).isSome then
      -- Within its own regions, the operation is in scope but has no results yet.
      let regions := op.targets.map (enter (env.set (.op id) []))
      (meaning op.name op.attributes (op.operands.map env.get) regions).bind fun results =>
        runOps meaning enter rest (env.set (.op id) results)
    else .undefined

/-- Runs a block. A run is cut off where more than `depth` blocks were entered and not yet left. -/
def Module.runBlock (m : Module) (meaning : Meaning) : (depth : Nat) → Env → Nat → Region
  | 0, _, _, _ => .only (.stop (.halt "cut off"))
  | depth + 1, env, block, arguments =>
    match env.blocks block, env.values (.block block) with
    | some again, _ => again arguments
    | none, some _ => .undefined
    | none, none =>
      let again := m.runBlock meaning depth env block
      let inner := (env.set (.block block) arguments).remember block again
      (runOps meaning (m.runBlock meaning depth) (m.body block) inner).bind fun _ =>
        .only (.stop (.exit []))

/-- Every block of `target`, and so the body of every function, refines its namesake on all
arguments. That holds at every depth, so it covers the events of runs that never end. -/
def Module.Refines (meaning : Meaning) (target source : Module) : Prop :=
  ∀ depth block arguments,
    target.runBlock meaning depth {} block arguments ⊑
      source.runBlock meaning depth {} block arguments

/-- No operation stands in two places, and each exists. -/
def Module.WellFormed (m : Module) : Prop := m.order.Nodup ∧ ∀ id ∈ m.order, id < m.ops.size

end Pebble
