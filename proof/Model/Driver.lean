import Model.Conversion

/-!
# The driver

This follows `conversion/src/legalizer`. The theorems are about `convert`, and `replay` runs it.
-/

namespace Pebble

/-- How deep attempts may nest. -/
def deepest : Nat := 128

/-- How many attempts may be refused for the sake of one operation of the worklist. -/
def mostRefusals : Nat := 10000

inductive Refusal
  | mismatch | illegal | unchanged | cycle | overLimit | pruned
  deriving DecidableEq, Repr

/-- What the driver tells a listener. -/
inductive Step
  | started (worklist : List Nat)
  | entered (op : Nat) (legality : Legality)
  /-- A fold has no pattern. -/
  | trying (pattern : Option Nat)
  | returned (adaptor : List Value)
  | committed
  | refused (reason : Refusal)
  | left (legalized : Bool)
  | finished (succeeded restored : Bool)
  deriving DecidableEq, Repr

structure State where
  draft : Draft
  /-- The latest entry first. A snapshot is its length. -/
  journal : List Entry := []
  refusals : Nat := 0
  /-- The latest step first. -/
  steps : List Step := []
  /-- The number of steps. -/
  clock : Nat := 0

def State.emit (s : State) (step : Step) : State :=
  { s with steps := step :: s.steps, clock := s.clock + 1 }

def State.rollback (s : State) (snapshot : Nat) : State :=
  let count := s.journal.length - snapshot
  { s with draft := s.draft.undoAll (s.journal.take count), journal := s.journal.drop count }

def State.refuse (s : State) (snapshot : Nat) (reason : Refusal) : State × Bool :=
  (State.emit { s.rollback snapshot with refusals := s.refusals + 1 } (.refused reason), false)

/-- Legalizes one operation, and tells whether that succeeded. -/
abbrev Legalize := Nat → State → State × Bool

/-- Stops at the first failure. -/
def legalizeAll (legalize : Legalize) : List Nat → State → State × Bool
  | [], s => (s, true)
  | id :: ids, s =>
    match legalize id s with
    | (s, true) => legalizeAll legalize ids s
    | (s, false) => (s, false)

def withoutRepeats : List Nat → List Nat
  | [] => []
  | id :: ids => if ids.head? = some id then withoutRepeats ids else id :: withoutRepeats ids

/-- The operation that must be legalized again after an edit. A fold in place may give the users of
its operation a constant, and they wait their turn. -/
def Edit.modified (inPlace : Bool) : Edit → Option Nat
  | .modify id .. => some id
  | .setOperands id _ => if inPlace then none else some id
  | _ => none

/-- What an attempt on `root` has changed, `root` first if that stays, and then what it has made. -/
def touched (c : Conversion) (clock : Nat) (isFold : Bool) (root : Nat) (edits : List Edit)
    (before after : Draft) : List Nat :=
  let stays := (after.live root).isSome
  let inPlace := isFold && stays
  let modified := edits.filterMap (Edit.modified inPlace)
  let created := List.range' before.ops.size (after.ops.size - before.ops.size)
  withoutRepeats (if stays then root :: modified.filter (· != root) else modified) ++
    created.filter fun id => !(inPlace && c.mode.allows (c.target.legality clock after id))

/-- Performs `script`, legalizes what that touched, and then commits or rolls back. -/
def rewrite (c : Conversion) (deeper : Legalize) (isFold : Bool) (call : Call) (script : Script)
    (s : State) : State × Bool :=
  let snapshot := s.journal.length
  let (draft, entries, ok) := s.draft.performAll script.edits
  let edited := State.emit { s with draft, journal := entries ++ s.journal }
    (.returned (if isFold then [] else call.adaptor))
  if !ok || script.givesUp then edited.refuse snapshot .mismatch
  else if !isFold && script.edits.isEmpty then edited.refuse snapshot .unchanged
  else
    let ops := touched c s.clock isFold call.id script.edits s.draft draft
    match legalizeAll deeper ops edited with
    | (s, true) => (s.emit .committed, true)
    | (s, false) =>
      -- As in MLIR, a fold in place stands even so, if nothing else needed legalizing.
      if isFold ∧ ops = [call.id] ∧ (s.draft.live call.id).isSome then (s.emit .committed, false)
      else s.refuse snapshot .illegal

/-- One attempt, by a pattern or else by the fold. At the depth limit there is no `deeper`. -/
def attempt (c : Conversion) (deeper : Option Legalize) (pattern : Option Nat)
    (barred : Option Refusal) (call : Call) (script : Script) (s : State) : State × Bool :=
  let s := s.emit (.trying pattern)
  match barred, deeper with
  | some reason, _ => s.refuse s.journal.length reason
  | none, none => s.refuse s.journal.length .overLimit
  | none, some deeper =>
    if s.refusals < mostRefusals then rewrite c deeper pattern.isNone call script s
    else s.refuse s.journal.length .overLimit

/-- Legalizes within the attempts of the patterns `active`. -/
abbrev Nested := (active : List Nat) → Legalize

def tryFold (c : Conversion) (deeper : Option Nested) (active : List Nat) (id : Nat) (op : Op)
    (s : State) : State × Bool :=
  let call := { clock := s.clock, draft := s.draft, id, op }
  match c.fold call with
  | none => (s, false)
  | some script => attempt c (deeper.map (· active)) none none call script s

def Candidate.barred (k : Candidate) (c : Conversion) (active : List Nat) : Option Refusal :=
  if k.index ∈ active ∧ !k.pattern.recursive then some .cycle
  else if c.pruning ∧ k.depth.isNone then some .pruned
  else none

def tryPatterns (c : Conversion) (deeper : Option Nested) (active : List Nat) (id : Nat) (op : Op) :
    List Candidate → State → State × Bool
  | [], s => (s, false)
  | k :: others, s =>
    let call := { clock := s.clock, draft := s.draft, id, op }
    let within := deeper.map (· (k.index :: active))
    match attempt c within k.index (k.barred c active) call (k.pattern.run call) s with
    | (s, true) => (s, true)
    | (s, false) => tryPatterns c deeper active id op others s

/-- Tries the fold of an operation that is not legal, and then its patterns. -/
def tryAll (c : Conversion) (candidates : List Candidate) (deeper : Option Nested)
    (active : List Nat) (id : Nat) (op : Op) (s : State) : State × Bool :=
  match tryFold c deeper active id op s with
  | (s, true) => (s, true)
  | (s, false) =>
    -- A fold in place may have changed the operation.
    match s.draft.live id with
    | none => (s, false)
    | some op => tryPatterns c deeper active id op (candidates.filter (·.pattern.root == op.name)) s

def visit (c : Conversion) (candidates : List Candidate) (deeper : Option Nested) : Nested :=
  fun active id s =>
    match s.draft.live id with
    | none => (s, true)
    | some op =>
      let legality := c.target.legality s.clock s.draft id
      let s := s.emit (.entered id legality)
      let (s, ok) :=
        if legality.isLegal then (s, true) else tryAll c candidates deeper active id op s
      (s.emit (.left ok), ok)

/-- `room` is how much deeper attempts may nest. It is the driver's own limit and no device of the
proof: where it runs out, both drivers refuse the attempt and go on. -/
def legalize (c : Conversion) (candidates : List Candidate) : (room : Nat) → Nested
  | 0 => visit c candidates none
  | room + 1 => visit c candidates (some (legalize c candidates room))

/-- Goes on after a failure, and tells whether the mode allows all that failed to stay. -/
def legalizeWorklist (c : Conversion) (legalize : Legalize) : List Nat → State → State × Bool
  | [], s => (s, true)
  | id :: ids, s =>
    let mayStay := c.mode.allows (c.target.legality s.clock s.draft id)
    let (s, ok) := legalize id { s with refusals := 0 }
    let (s, rest) := legalizeWorklist c legalize ids s
    (s, (ok || mayStay) && rest)

structure Result where
  output : Module
  succeeded : Bool
  steps : List Step

def convert (c : Conversion) (input : Module) : Result :=
  let worklist := c.target.worklist input
  let start := State.emit { draft := input.toDraft } (.started worklist)
  let (s, ok) := legalizeWorklist c (legalize c c.candidates deepest []) worklist start
  let finished := s.draft.finish
  let ok := ok && (c.mode != .full || finished.order.all fun id => (finished.casts id).isEmpty)
  let succeeded := ok || c.mode == .analysis
  let restored := !ok || c.mode == .analysis
  { output := if restored then (s.rollback 0).draft.toModule else finished
    succeeded
    steps := (s.emit (.finished succeeded restored)).steps.reverse }

end Pebble
