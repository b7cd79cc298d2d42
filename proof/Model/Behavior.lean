/-!
# Behaviors and refinement

These are the notions of `docs/checking.md`: poison, undefined behavior, choices and events.
-/

namespace Pebble

/-- The bits of a value of any type. `none` is poison. -/
abbrev Val := Option Nat

/-- Something that can be observed, such as output or a call, with what the outside replied. -/
structure Event where
  name : String
  arguments : List Nat
  replies : List Nat := []

/-- Why control does not reach the next operation. -/
inductive Stop
  /-- It leaves the region, as at a `return` or a `yield`. -/
  | exit (values : List Val)
  /-- The program ends, as at a trap. -/
  | halt (reason : String)
  | undefined

inductive End (α : Type)
  | next (result : α)
  | stop (why : Stop)

/-- The set of outcomes over all choices. An outcome is a sequence of events and an end. -/
def Behavior (α : Type) := List Event → End α → Prop

variable {α β : Type}

def Behavior.only (last : End α) : Behavior α := fun events e => events = [] ∧ e = last

abbrev Behavior.pure (result : α) : Behavior α := .only (.next result)

abbrev Behavior.undefined : Behavior α := .only (.stop .undefined)

/-- `first`, and then `rest` unless that has stopped. -/
def Behavior.bind (first : Behavior α) (rest : α → Behavior β) : Behavior β := fun events e =>
  (∃ why, first events (.stop why) ∧ e = .stop why) ∨
    ∃ before result after,
      first before (.next result) ∧ rest result after e ∧ events = before ++ after

/-- Two lists of one length whose items are related. -/
inductive Pointwise (R : α → β → Prop) : List α → List β → Prop
  | nil : Pointwise R [] []
  | cons {a b as bs} : R a b → Pointwise R as bs → Pointwise R (a :: as) (b :: bs)

/-- Poison allows any value. -/
def Val.Refines (target source : Val) : Prop := source = none ∨ target = source

abbrev ValsRefine := Pointwise Val.Refines

def End.Matches (R : α → β → Prop) : End α → End β → Prop
  | .next target, .next source => R target source
  | .stop (.exit target), .stop (.exit source) => ValsRefine target source
  | .stop (.halt target), .stop (.halt source) => target = source
  | _, _ => False

/-- Each outcome of the target is among those of the source, with results related by `R`. Undefined
behavior allows anything from there on, but the target must begin with the events before it. -/
def Behavior.Refines (R : α → β → Prop) (target : Behavior α) (source : Behavior β) : Prop :=
  ∀ events e, target events e →
    (∃ e', source events e' ∧ e.Matches R e') ∨
      ∃ before, before <+: events ∧ source before (.stop .undefined)

infix:50 " ⊑ " => Behavior.Refines ValsRefine

end Pebble
