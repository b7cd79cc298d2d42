import Proofs.Undo

/-!
# What is left of a run once the refused attempts are undone

`History` describes a run by its committed rewrites alone. This file shows that the driver has one,
and the proofs of legality and of refinement then need no longer look at the driver.
-/

namespace Pebble

/-- The fold, or else one of the patterns for this root, gives `script` when it is called. -/
def Conversion.Gives (c : Conversion) (call : Call) (script : Script) : (isFold : Bool) → Prop
  | true => c.fold call = some script
  | false => ∃ p ∈ c.patterns, p.root = call.op.name ∧ p.run call = script

/-- A fold or pattern ran to its end, and made `after`. -/
structure Applied (c : Conversion) (isFold : Bool) (call : Call) (script : Script) (after : Draft) :
    Prop where
  live : call.draft.live call.id = some call.op
  gives : c.Gives call script isFold
  succeeds : script.givesUp = false
  performed : ∃ entries, call.draft.performAll script.edits = (after, entries, true)

/-- `History c before done after`: committed rewrites lead from `before` to `after`, and they
legalize the operations `done`. -/
inductive History (c : Conversion) : Draft → List Nat → Draft → Prop
  | nil {d} : History c d [] d
  | append {d₀ d₁ d₂ first second} :
    History c d₀ first d₁ → History c d₁ second d₂ → History c d₀ (first ++ second) d₂
  | dead {d : Draft} {id} : d.live id = none → History c d [id] d
  | allowed {d id clock} : c.mode.allows (c.target.legality clock d id) → History c d [id] d
  | rewritten {isFold call script d₁ d₂ clock} : Applied c isFold call script d₁ →
    History c d₁ (touched c clock isFold call.id script.edits call.draft d₁) d₂ →
    History c call.draft [call.id] d₂
  /-- A fold in place that stands, although its operation is still not legalized. -/
  | folded {call script d₁ clock asked} : Applied c true call script d₁ →
    touched c clock true call.id script.edits call.draft d₁ = [call.id] →
    (c.target.legality asked call.draft call.id).isLegal = false →
    History c call.draft [] d₁
  | forget {d₀ d₁ done} : History c d₀ done d₁ → History c d₀ [] d₁

/-- What the driver promises of `result`, when it is asked to legalize `ops` in the state `s`. -/
structure Kept (c : Conversion) (s : State) (ops : List Nat) (result : State × Bool) : Prop where
  undoable : result.1.Extends s
  history : History c s.draft (if result.2 then ops else []) result.1.draft

/-- `result` is a failure that has left the IR and the journal as they are in `s`. -/
def Traceless (s : State) (result : State × Bool) : Prop :=
  result.2 = false ∧ result.1.draft = s.draft ∧ result.1.journal = s.journal

def Keeps (c : Conversion) (legalize : Legalize) : Prop := ∀ id s, Kept c s [id] (legalize id s)

variable {c : Conversion}

theorem Traceless.kept {s ops result} (h : Traceless s result) : Kept c s ops result :=
  ⟨⟨[], h.2.2, h.2.1⟩, by simpa [h.1, h.2.1] using .nil⟩

theorem Kept.after {s t ops others result} (first : Kept c s others (t, false))
    (second : Kept c t ops result) : Kept c s ops result :=
  ⟨second.undoable.trans first.undoable, first.history.append second.history⟩

theorem refuse_traceless {s t : State} (h : t.Extends s) (reason) :
    Traceless s (t.refuse s.journal.length reason) :=
  ⟨rfl, h.rollback⟩

theorem legalizeAll_kept {legalize} (h : Keeps c legalize) (ops s) :
    Kept c s ops (legalizeAll legalize ops s) := by
  induction ops generalizing s with
  | nil => exact ⟨.refl s, .nil⟩
  | cons id ops ih =>
    have first := h id s
    unfold legalizeAll
    split <;> rename_i t result <;> rw [result] at first
    · refine ⟨(ih t).undoable.trans first.undoable, ?_⟩
      have both := first.history.append (ih t).history
      split <;> rename_i ok
      · simpa [ok] using both
      · exact both.forget
    · exact ⟨first.undoable, first.history⟩

/-- An attempt is undone, or else its script ran to the end and what that touched was visited. -/
theorem attempt_cases {deeper : Option Legalize} (h : ∀ f ∈ deeper, Keeps c f)
    (pattern barred call script) (s : State) :
    let result := attempt c deeper pattern barred call script s
    Traceless s result ∨ ∃ after entries clock,
      let ops := touched c clock pattern.isNone call.id script.edits s.draft after
      script.givesUp = false ∧ s.draft.performAll script.edits = (after, entries, true) ∧
        result.1.Extends s ∧ History c after (if result.2 then ops else []) result.1.draft ∧
        (result.2 = false → pattern = none ∧ ops = [call.id]) := by
  have undone := undo_performAll s.draft script.edits
  have untried (reason) :=
    refuse_traceless (s := s) (t := s.emit (.trying pattern)) ⟨[], rfl, rfl⟩ reason
  generalize outcome : attempt c deeper pattern barred call script s = result
  simp only [attempt] at outcome
  split at outcome
  · exact .inl (outcome ▸ untried _)
  · exact .inl (outcome ▸ untried _)
  rename_i f
  split at outcome
  case isFalse => exact .inl (outcome ▸ untried _)
  have keeps := legalizeAll_kept (h f rfl)
  rcases performed : s.draft.performAll script.edits with ⟨after, entries, ok⟩
  rw [performed] at undone
  simp only [rewrite, State.emit, performed] at outcome
  split at outcome
  · exact .inl (outcome ▸ refuse_traceless (s := s) ⟨entries, rfl, undone⟩ _)
  rename_i ran
  obtain ⟨rfl, succeeds⟩ : ok = true ∧ script.givesUp = false := by simpa using ran
  split at outcome
  · exact .inl (outcome ▸ refuse_traceless (s := s) ⟨entries, rfl, undone⟩ _)
  split at outcome <;> rename_i t visited <;> have kept := visited ▸ keeps _ _ <;>
    have undoable : t.Extends s := kept.undoable.trans ⟨entries, rfl, undone⟩
  · subst outcome
    exact .inr ⟨after, entries, _, succeeds, rfl, undoable, kept.history, nofun⟩
  split at outcome <;> subst outcome
  next stands =>
    exact .inr ⟨after, entries, _, succeeds, rfl, undoable, kept.history,
      fun _ => ⟨by simpa using stands.1, stands.2.1⟩⟩
  · exact .inl (refuse_traceless undoable _)

variable {deeper : Option Nested} (keeps : ∀ f ∈ deeper, ∀ active, Keeps c (f active))
include keeps

theorem keeps_within (active) : ∀ f ∈ deeper.map (· active), Keeps c f := by
  cases deeper <;> simp_all

theorem tryFold_kept {active id op asked} {s : State} (live : s.draft.live id = some op)
    (notLegal : (c.target.legality asked s.draft id).isLegal = false) :
    Kept c s [id] (tryFold c deeper active id op s) := by
  simp only [tryFold]
  split
  · exact ⟨.refl s, .nil⟩
  next script gives =>
  obtain traceless | ⟨after, entries, clock, succeeds, performed, undoable, history, stands⟩ :=
    attempt_cases (keeps_within keeps active) none none ⟨s.clock, s.draft, id, op⟩ script s
  · exact traceless.kept
  have applied : Applied c true ⟨s.clock, s.draft, id, op⟩ script after :=
    ⟨live, gives, succeeds, entries, performed⟩
  refine ⟨undoable, ?_⟩
  split <;> rename_i ok
  · exact .rewritten applied (if_pos ok ▸ history)
  · exact (History.folded applied (stands (by simpa using ok)).2 notLegal).append history.forget

theorem tryPatterns_kept {active id op} (candidates : List Candidate) {s : State}
    (live : s.draft.live id = some op)
    (fit : ∀ k ∈ candidates, k.pattern ∈ c.patterns ∧ k.pattern.root = op.name) :
    Kept c s [id] (tryPatterns c deeper active id op candidates s) := by
  induction candidates generalizing s with
  | nil => exact ⟨.refl s, .nil⟩
  | cons k others ih =>
    have cases := attempt_cases (keeps_within keeps (k.index :: active)) k.index (k.barred c active)
      ⟨s.clock, s.draft, id, op⟩ (k.pattern.run ⟨s.clock, s.draft, id, op⟩) s
    obtain ⟨⟨known, root⟩, fit⟩ := List.forall_mem_cons.1 fit
    simp only [tryPatterns]
    split <;> rename_i t result <;> rw [result] at cases <;>
      obtain traceless | ⟨after, entries, clock, succeeds, performed, undoable, history, stands⟩ :=
        cases
    · cases traceless.1
    · exact ⟨undoable, .rewritten (call := ⟨s.clock, s.draft, id, op⟩) (isFold := false)
        ⟨live, ⟨_, known, root, rfl⟩, succeeds, entries, performed⟩ history⟩
    · exact (traceless.kept (ops := [])).after (ih (traceless.2.1 ▸ live) fit)
    · cases (stands rfl).1

theorem visit_keeps {candidates : List Candidate} (known : ∀ k ∈ candidates, k.pattern ∈ c.patterns)
    (active) : Keeps c (visit c candidates deeper active) := by
  intro id s
  simp only [visit]
  split
  next dead => exact ⟨.refl s, .dead dead⟩
  next op live =>
  split
  next legal =>
    refine ⟨.refl s, .allowed (clock := s.clock) ?_⟩
    revert legal
    cases c.mode <;> cases c.target.legality s.clock s.draft id <;> decide
  next notLegal =>
  suffices h : Kept c (s.emit (.entered id (c.target.legality s.clock s.draft id))) [id]
    (tryAll c candidates deeper active id op _) from ⟨h.undoable, h.history⟩
  have fold := tryFold_kept keeps (active := active)
    (s := s.emit (.entered id (c.target.legality s.clock s.draft id))) live
    (Bool.eq_false_iff.2 notLegal)
  unfold tryAll
  split <;> rename_i t result <;> rw [result] at fold
  · exact fold
  split
  · exact fold
  next live => exact fold.after (tryPatterns_kept keeps _ live (by grind))

omit keeps

theorem candidates_known : ∀ k ∈ c.candidates, k.pattern ∈ c.patterns := by
  have mem_insert (a k : Candidate) (ks) : k ∈ a.insert ks → k = a ∨ k ∈ ks := by
    induction ks <;> grind [Candidate.insert]
  have : ∀ p ∈ c.patterns.zipIdx, p.1 ∈ c.patterns := fun _ => List.fst_mem_of_mem_zipIdx
  simp only [Conversion.candidates]
  generalize c.patterns.zipIdx = numbered at this
  induction numbered <;> grind

theorem legalize_keeps (room active) : Keeps c (legalize c c.candidates room active) := by
  induction room generalizing active with
  | zero => exact visit_keeps (by simp) candidates_known active
  | succ room ih => exact visit_keeps (by simpa using ih) candidates_known active

theorem legalizeWorklist_kept {legalize} (h : Keeps c legalize) (ops s) :
    Kept c s ops (legalizeWorklist c legalize ops s) := by
  induction ops generalizing s with
  | nil => exact ⟨.refl s, .nil⟩
  | cons id ops ih =>
    obtain ⟨undoable, first⟩ := h id { s with refusals := 0 }
    have rest := ih (legalize id { s with refusals := 0 }).1
    have both := first.append rest.history
    refine ⟨rest.undoable.trans undoable, ?_⟩
    cases ok : (legalizeWorklist c legalize (id :: ops) s).2
    · exact both.forget
    · simp only [legalizeWorklist, Bool.and_eq_true, Bool.or_eq_true] at ok ⊢
      cases legalized : (legalize id { s with refusals := 0 }).2
      · exact (History.allowed (by simpa [legalized] using ok.1)).append
          (by simpa [legalized, ok.2] using both)
      · simpa [legalized, ok.2] using both

/-- The output is the input itself, or else what committed rewrites have made of it. -/
theorem convert_cases (c : Conversion) (input : Module) :
    let result := convert c input
    (result.succeeded = false ∨ c.mode = .analysis) ∧ result.output = input ∨
      result.succeeded ∧ c.mode ≠ .analysis ∧
        ∃ d, History c input.toDraft (c.target.worklist input) d ∧ result.output = d.finish := by
  have kept := legalizeWorklist_kept (legalize_keeps (c := c) deepest []) (c.target.worklist input)
    (State.emit { draft := input.toDraft } (.started (c.target.worklist input)))
  simp only [convert]
  generalize legalizeWorklist _ _ _ _ = result at kept
  have restored : (result.1.rollback 0).draft.toModule = input :=
    congrArg Draft.toModule kept.undoable.rollback.1
  have history := kept.history
  generalize (c.mode != .full || _) = castFree
  by_cases analysis : c.mode = .analysis
  · simp [analysis, restored]
  cases ok : result.2 && castFree
  · simp [analysis, restored]
  · exact .inr ⟨rfl, analysis, result.1.draft, by simp_all [State.emit], by simp [analysis]⟩

end Pebble
