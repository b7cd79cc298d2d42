import Model.Semantics
import Proofs.Behavior

/-!
# A meaning for some of Pebble's operations

It has poison, undefined behavior, a choice, an event, regions and branches, and it is monotone. The
first attribute of an integer operation is its width. None has overflow flags.
-/

namespace Pebble.Example

/-- The meaning of one operation, with the proof that it is monotone. -/
structure Action where
  run : List Val → List Region → Behavior (List Val)
  monotone : ∀ xs ys rs ss, ValsRefine xs ys → Pointwise Region.Refines rs ss →
    run xs rs ⊑ run ys ss

theorem eq_of_no_poison {xs ys} (h : ValsRefine xs ys) (defined : none ∉ ys) : xs = ys := by
  induction h <;> grind [Val.Refines]

/-- One result, which is poison if an operand is. -/
def arithmetic (width : Nat) (f : List (BitVec width) → Option (BitVec width)) : Action where
  run xs _ :=
    .pure [if none ∈ xs then none else (f (xs.map (.ofNat width <| ·.getD 0))).map (·.toNat)]
  monotone xs ys _ _ h _ := by
    by_cases poison : none ∈ ys
    · exact .only (.cons (.inl (by simp [poison])) .nil)
    · exact eq_of_no_poison h poison ▸ .refl _

def unary (width : Nat) (f : BitVec width → Option (BitVec width)) : Action :=
  arithmetic width fun | [a] => f a | _ => none

def binary (width : Nat) (f : BitVec width → BitVec width → Option (BitVec width)) : Action :=
  arithmetic width fun | [a, b] => f a b | _ => none

/-- Poison is undefined behavior here. -/
def strict (run : List Val → List Region → Behavior (List Val))
    (monotone : ∀ xs rs ss, Pointwise Region.Refines rs ss → run xs rs ⊑ run xs ss) : Action where
  run xs rs := if none ∈ xs then .undefined else run xs rs
  monotone xs ys rs ss h regions := by
    by_cases poison : none ∈ ys
    · simpa [poison] using .undefined
    · simpa [eq_of_no_poison h poison, poison] using monotone ys rs ss regions

def printed (numbers : List Nat) : Behavior (List Val) :=
  fun events e => events = [{ name := "print", arguments := numbers }] ∧ e = .next []

def print : Action := strict (fun xs _ => printed (xs.map (·.getD 0))) fun _ _ _ _ => .refl _

def freeze : Action where
  run xs _ events e := events = [] ∧ ∃ n, ValsRefine [some n] xs ∧ e = .next [some n]
  monotone _ _ _ _ h _ := fun _ _ ⟨silent, n, chosen, result⟩ =>
    .inl ⟨_, ⟨silent, n, chosen.trans h, rfl⟩, by subst result; exact ValsRefine.refl _⟩

def leave : Action where
  run xs _ := .only (.stop (.exit xs))
  monotone _ _ _ _ h _ := .only h

def enter (regions : List Region) (index : Nat) : Region := regions[index]?.getD fun _ => .undefined

theorem enter_refines {rs ss} (h : Pointwise Region.Refines rs ss) (index) :
    (enter rs index).Refines (enter ss index) := by
  cases found : ss[index]?
  · simpa [enter, found, Region.Refines] using fun _ _ _ => .undefined
  · obtain ⟨_, present, _⟩ := h.get found
    simpa [enter, found, present]

def branch : Action where
  run xs successors := enter successors 0 xs
  monotone xs ys _ _ h regions := enter_refines regions 0 xs ys h

/-- What a region leaves with becomes the results of its operation. -/
def yielded (body : Behavior (List Val)) : Behavior (List Val) := fun events e =>
  ∃ inner, body events inner ∧ e = match inner with | .stop (.exit xs) => .next xs | other => other

def ifElse : Action :=
  strict (fun xs regions => yielded (enter regions (if xs = [some 1] then 0 else 1) []))
    fun xs _ _ regions events _ ⟨inner, runs, result⟩ => by
      obtain ⟨e, runs, same⟩ | ⟨before, early, runs⟩ := enter_refines regions _ _ _ .nil _ _ runs
      · refine .inl ⟨_, ⟨e, runs, rfl⟩, result ▸ ?_⟩
        rcases inner with _ | _ | _ | _ <;> rcases e with _ | _ | _ | _ <;>
          first | exact same | exact same.elim
      · exact .inr ⟨before, early, _, runs, rfl⟩

def action : String → List Attr → Action
  | "arith.constant", [.number w, .number bits] =>
    ⟨fun _ _ => .pure [some (bits % 2 ^ w)], fun _ _ _ _ _ _ => .refl _⟩
  | "pebble.not", [.number w] => unary w fun a => some (~~~a)
  | "arith.xori", [.number w] => binary w fun a b => some (a ^^^ b)
  | "arith.muli", [.number w] => binary w fun a b => some (a * b)
  | "arith.shli", [.number w] => binary w fun a b =>
    if b.toNat < w then some (a <<< b.toNat) else none
  | "llvm.freeze", _ => freeze
  | "pebble.print", _ => print
  | "scf.if", _ => ifElse
  | "cf.br", _ => branch
  | "func.return", _ | "scf.yield", _ => leave
  | _, _ => ⟨fun _ _ => .undefined, fun _ _ _ _ _ _ => .undefined⟩

def meaning : Meaning := fun name attributes => (action name attributes).run

theorem monotone : meaning.Monotone := fun name attributes => (action name attributes).monotone

end Pebble.Example
