import Proofs.History

/-!
# The driver ends

Lean accepts `convert` only because it ends: its recursion is on the room left below the depth
limit. This file adds a bound on the number of steps.
-/

namespace Pebble

/-- No run of a pattern or fold makes more than `edits` edits. -/
structure Conversion.EditsAtMost (c : Conversion) (edits : Nat) : Prop where
  patterns : ∀ p ∈ c.patterns, ∀ call, (p.run call).edits.length ≤ edits
  fold : ∀ call, ∀ script ∈ c.fold call, script.edits.length ≤ edits

/-- An attempt takes three steps, and visits the root, what it changed and what it made. -/
def attemptSteps (edits inner : Nat) : Nat := 3 + (2 * edits + 1) * inner

/-- The most steps for one operation: two of its own, and those of its fold and patterns. -/
def mostSteps (patterns edits : Nat) : (room : Nat) → Nat
  | 0 => 2 + (patterns + 1) * attemptSteps edits 0
  | room + 1 => 2 + (patterns + 1) * attemptSteps edits (mostSteps patterns edits room)

def Takes (most : Nat) (run : State → State × Bool) : Prop :=
  ∀ s, (run s).1.steps.length ≤ s.steps.length + most

theorem performAll_size (d : Draft) (edits) :
    (d.performAll edits).1.ops.size ≤ d.ops.size + edits.length := by
  induction edits generalizing d with
  | nil => simp [Draft.performAll]
  | cons edit edits ih =>
    unfold Draft.performAll
    split
    · simp
    next next _ h =>
    have : next.ops.size ≤ d.ops.size + 1 := by
      cases edit <;> simp [Draft.perform, Draft.update, Option.bind_eq_some_iff] at h <;> grind
    grind

theorem touched_length (c clock isFold root edits) (d : Draft) :
    (touched c clock isFold root edits d (d.performAll edits).1).length ≤ 2 * edits.length + 1 := by
  have shorter (ids) : (withoutRepeats ids).length ≤ ids.length := by
    induction ids <;> grind [withoutRepeats]
  have := performAll_size d edits
  grind [touched, List.length_filter_le, List.length_filterMap_le]

theorem legalizeAll_takes {legalize : Legalize} {inner} (h : ∀ id, Takes inner (legalize id))
    (ops) :
    Takes (ops.length * inner) (legalizeAll legalize ops) := by
  induction ops with
  | nil => exact fun _ => Nat.le_add_right _ _
  | cons id ops ih =>
    intro s
    have := h id s
    have := ih (legalize id s).1
    rw [List.length_cons, Nat.succ_mul]
    grind [legalizeAll]

variable {c : Conversion} {edits inner : Nat}

theorem attempt_takes {deeper : Option Legalize} (h : ∀ f ∈ deeper, ∀ id, Takes inner (f id))
    (pattern barred call) {script : Script} (short : script.edits.length ≤ edits) :
    Takes (attemptSteps edits inner) (attempt c deeper pattern barred call script) := by
  intro s
  have visits (f) (given : f ∈ deeper) (clock isFold t) :
      (legalizeAll f (touched c clock isFold call.id script.edits s.draft
        (s.draft.performAll script.edits).1) t).1.steps.length ≤
          t.steps.length + (2 * edits + 1) * inner :=
    Nat.le_trans (legalizeAll_takes (h f given) _ t) <| Nat.add_le_add_left
      (Nat.mul_le_mul_right _ (Nat.le_trans (touched_length ..) (by omega))) _
  simp only [attemptSteps, attempt, rewrite, State.refuse, State.rollback, State.emit]
  generalize (2 * edits + 1) * inner = all at visits
  repeat' split
  all_goals grind

theorem visit_takes (short : c.EditsAtMost edits) {candidates : List Candidate}
    (known : ∀ k ∈ candidates, k.pattern ∈ c.patterns) {deeper : Option Nested}
    (h : ∀ f ∈ deeper, ∀ active id, Takes inner (f active id)) (active id) :
    Takes (2 + (candidates.length + 1) * attemptSteps edits inner)
      (visit c candidates deeper active id) := by
  have within (active) : ∀ f ∈ deeper.map (· active), ∀ id, Takes inner (f id) := by
    cases deeper <;> simp_all
  have fold (op s) :
      (tryFold c deeper active id op s).1.steps.length ≤
        s.steps.length + attemptSteps edits inner := by
    simp only [tryFold]
    split
    · simp
    next gives => exact attempt_takes (within _) _ _ _ (short.fold _ _ gives) s
  have patterns (op) (ks : List Candidate) (subset : ks ⊆ candidates) :
      Takes (ks.length * attemptSteps edits inner) (tryPatterns c deeper active id op ks) := by
    induction ks with
    | nil => exact fun _ => Nat.le_add_right _ _
    | cons k ks ih =>
      intro s
      have := attempt_takes (c := c) (within (k.index :: active)) k.index (k.barred c active)
        ⟨s.clock, s.draft, id, op⟩
          (short.patterns _ (known k (by grind)) ⟨s.clock, s.draft, id, op⟩) s
      simp only [tryPatterns, List.length_cons, Nat.succ_mul]
      split
      · grind
      next t _ => have := ih (by grind) t; grind
  have patterns (op fits s) := Nat.le_trans (patterns op (candidates.filter fits) (by grind) s)
    (Nat.add_le_add_left (Nat.mul_le_mul_right _ (List.length_filter_le fits candidates)) _)
  intro s
  simp only [visit, tryAll, State.emit]
  repeat' split
  all_goals grind

theorem candidates_length : c.candidates.length = c.patterns.length := by
  have (a : Candidate) (ks) : (a.insert ks).length = ks.length + 1 := by
    induction ks <;> grind [Candidate.insert]
  rw [← List.length_zipIdx (l := c.patterns) (i := 0)]
  simp only [Conversion.candidates]
  induction c.patterns.zipIdx <;> simp_all

theorem convert_takes (short : c.EditsAtMost edits) (input : Module) :
    (convert c input).steps.length ≤
      2 + (c.target.worklist input).length * mostSteps c.patterns.length edits deepest := by
  have one (room) : ∀ active id,
      Takes (mostSteps c.candidates.length edits room)
        (legalize c c.candidates room active id) := by
    induction room with
    | zero => exact visit_takes short candidates_known (by simp)
    | succ _ ih => exact visit_takes short candidates_known (by simpa using ih)
  have all {legalize : Legalize} {most} (one : ∀ id, Takes most (legalize id)) (ops) :
      Takes (ops.length * most) (legalizeWorklist c legalize ops) := by
    induction ops with
    | nil => exact fun _ => Nat.le_add_right _ _
    | cons id ops ih =>
      intro s
      have := one id { s with refusals := 0 }
      have := ih (legalize id { s with refusals := 0 }).1
      rw [List.length_cons, Nat.succ_mul]
      grind [legalizeWorklist]
  have := all (one deepest []) (c.target.worklist input)
    (State.emit { draft := input.toDraft } (.started (c.target.worklist input)))
  simp only [convert, State.emit, List.length_reverse, List.length_cons, List.length_nil,
    candidates_length] at this ⊢
  omega

end Pebble
