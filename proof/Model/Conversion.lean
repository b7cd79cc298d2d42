import Model.Rewriter

/-!
# Targets, patterns, and the order in which they are tried

Patterns, folds and conditions are arbitrary functions. They see the whole IR, and also the number
of steps so far, so they may act as if they had a hidden state.
-/

namespace Pebble

inductive Marking
  | legal | illegal | dynamic | unmarked
  deriving DecidableEq

inductive Legality
  | legal | recursivelyLegal | illegal | dynamicallyIllegal | unmarked
  deriving DecidableEq, Repr

def Legality.isLegal (l : Legality) : Bool := l == .legal || l == .recursivelyLegal

def Legality.isIllegal (l : Legality) : Bool := l == .illegal || l == .dynamicallyIllegal

structure Target where
  marking : String → Marking
  /-- Whether a legal operation of this name lets all that is nested in it stay. -/
  recursive : String → Bool := fun _ => false
  /-- Decides for an operation whose marking is `dynamic`. -/
  condition : (clock : Nat) → Draft → (id : Nat) → Bool := fun _ _ _ => true

def Target.legality (t : Target) (clock : Nat) (d : Draft) (id : Nat) : Legality :=
  match d.ops[id]? with
  | none => .legal
  | some op =>
    let accepted := if t.recursive op.name then .recursivelyLegal else .legal
    match t.marking op.name with
    | .legal => accepted
    | .illegal => .illegal
    | .dynamic => if t.condition clock d id then accepted else .dynamicallyIllegal
    | .unmarked => .unmarked

/-- What a pattern or fold is called with. -/
structure Call where
  clock : Nat
  draft : Draft
  id : Nat
  op : Op

/-- The operands as the conversion has converted them. The operation still has the old ones. -/
def Call.adaptor (call : Call) : List Value :=
  call.op.operands.map (resolve call.draft.replacements)

/-- What one run of a pattern or fold does. It may give up after any number of edits. -/
structure Script where
  edits : List Edit := []
  givesUp : Bool := false

structure Pattern where
  root : String
  benefit : Nat := 1
  /-- Whether it may be applied to what it made itself. -/
  recursive : Bool := false
  /-- The operations that it declares it may make. Nothing relies on the truth of this. -/
  generates : List String := []
  run : Call → Script

inductive Mode
  | «partial» | full | analysis
  deriving DecidableEq

/-- Whether the mode lets an operation stay that nothing converts. -/
def Mode.allows : Mode → Legality → Bool
  | .full, l => l.isLegal
  | _, l => !l.isIllegal

structure Conversion where
  mode : Mode
  target : Target
  patterns : List Pattern
  /-- Gives nothing if the operation does not fold. -/
  fold : Call → Option Script := fun _ => none
  /-- Whether patterns that can only lead to a dead end are skipped. -/
  pruning : Bool := false

/-! ## The legalization graph, as in `conversion/src/graph.rs` -/

/-- For each name that is known to have one: the fewest rounds of patterns that lead from it to
operations which may be legal. -/
abbrev Depths := List (String × Nat)

def Target.depth (t : Target) (known : Depths) (name : String) : Option Nat :=
  if t.marking name = .legal ∨ t.marking name = .dynamic then some 0 else known.lookup name

def Pattern.depth (p : Pattern) (t : Target) (known : Depths) : Option Nat :=
  p.generates.foldlM (fun deepest name => (t.depth known name).map (max deepest <| · + 1)) 1

def Conversion.depths (c : Conversion) : (rounds : Nat) → Depths → Depths
  | 0, known => known
  | rounds + 1, known =>
    let next := c.patterns.foldl (init := known) fun known p =>
      match p.depth c.target known with
      | some depth =>
        if (c.target.depth known p.root).all (depth < ·) then (p.root, depth) :: known else known
      | none => known
    if next.length = known.length then known else c.depths rounds next

/-! ## The order of patterns, as in `conversion/src/legalizer/candidates.rs` -/

structure Candidate where
  /-- Its place in `Conversion.patterns`. -/
  index : Nat
  pattern : Pattern
  /-- A dead end has none. -/
  depth : Option Nat

def Candidate.beats (a b : Candidate) : Bool :=
  a.pattern.benefit > b.pattern.benefit ||
    a.pattern.benefit == b.pattern.benefit && a.depth.any fun depth => b.depth.all (depth < ·)

def Candidate.insert (a : Candidate) : List Candidate → List Candidate
  | [] => [a]
  | b :: rest => if b.beats a then b :: a.insert rest else a :: b :: rest

/-- By benefit, then by depth, and then as they were given. -/
def Conversion.candidates (c : Conversion) : List Candidate :=
  let known := c.depths c.patterns.length []
  c.patterns.zipIdx.foldr (init := []) fun (pattern, index) =>
    Candidate.insert { index, pattern, depth := pattern.depth c.target known }

/-! ## The order of operations, as in `conversion/src/order.rs` -/

/-- Adds `block` and what it leads to, depth first. -/
def Module.reach (m : Module) : (depth : Nat) → (seen : List Nat) → (block : Nat) → List Nat
  | 0, seen, _ => seen
  | depth + 1, seen, block =>
    if block ∈ seen then seen else
      let successors := ((m.body block).getLast?.map (·.2.successors)).getD []
      successors.foldl (m.reach depth) (seen ++ [block])

/-- The operations that are nested in a recursively legal one. They are not visited. -/
def Target.exempt (t : Target) (m : Module) : List Nat :=
  let draft := m.toDraft
  (m.order.filter (t.legality 0 draft · == .recursivelyLegal)).flatMap m.nested

/-- An operation comes before what is nested in it, and blocks come depth first. A module that is
a tree has no operation outside its root. -/
def Target.worklist (t : Target) (m : Module) : List Nat :=
  let inRoot := 0 :: m.below (fun blocks => blocks.foldl (m.reach blocks.length) []) m.ops.size 0
  let exempt := t.exempt m
  (inRoot ++ (List.range m.ops.size).filter (· ∉ inRoot)).filter (· ∉ exempt)

end Pebble
