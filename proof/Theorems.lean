import Examples.Runs
import Proofs.Legality
import Proofs.Refinement
import Proofs.Termination

/-!
# The theorems

They are about `convert` in `Model/Driver.lean`, and not about the Rust code. To know what they say,
read `Model/`. `docs/proof.md` gives them in words.
-/

namespace Pebble

variable (c : Conversion) (input : Module)

/-! ## Termination -/

/-- `convert` is a total function, whatever the patterns do. This bounds its steps. -/
theorem terminates (edits : Nat) (short : c.EditsAtMost edits) :
    (convert c input).steps.length ≤
      2 + (c.target.worklist input).length * mostSteps c.patterns.length edits deepest :=
  convert_takes short input

/-! ## Undo -/

theorem undo_is_exact (d : Draft) (edits : List Edit) :
    let (edited, journal, _) := d.performAll edits
    edited.undoAll journal = d :=
  undo_performAll d edits

/-- That includes all that was committed further down, while its output was legalized. -/
theorem refused_pattern_leaves_no_trace (room active index barred call script) (s : State) :
    let deeper := legalize c c.candidates room active
    let (after, committed) := attempt c deeper (some index) barred call script s
    committed = false → after.draft = s.draft ∧ after.journal = s.journal := by
  dsimp only
  intro refused
  obtain traceless | ⟨_, _, _, _, _, _, _, stands⟩ :=
    attempt_cases (deeper := legalize c c.candidates room active)
      (by simpa using legalize_keeps room active) (some index) barred call script s
  · exact traceless.2
  · cases (stands refused).1

theorem failure_leaves_no_trace (failed : (convert c input).succeeded = false) :
    (convert c input).output = input := by
  have := convert_cases c input
  grind

theorem analysis_leaves_no_trace (mode : c.mode = .analysis) :
    (convert c input).output = input := by
  have := convert_cases c input
  grind

/-! ## Legality -/

theorem full_leaves_only_legal_ops (mode : c.mode = .full) (isLocal : c.target.IsLocal)
    (succeeded : (convert c input).succeeded) :
    let output := (convert c input).output
    ∀ id ∈ output.order, ∀ clock,
      (c.target.legality clock output.toDraft id).isLegal ∨ id ∈ c.target.exempt input := by
  intro _ id present clock
  simpa [mode, Mode.allows] using convert_allows isLocal (by simp [mode]) succeeded present clock

theorem full_leaves_no_cast (mode : c.mode = .full) (succeeded : (convert c input).succeeded) :
    let output := (convert c input).output
    ∀ id ∈ output.order, output.casts id = [] := by
  simp only [convert, mode] at succeeded ⊢
  generalize legalizeWorklist _ _ _ _ = result at succeeded
  grind

theorem partial_leaves_no_illegal_op (mode : c.mode = .partial) (isLocal : c.target.IsLocal)
    (succeeded : (convert c input).succeeded) :
    let output := (convert c input).output
    ∀ id ∈ output.order, ∀ clock,
      (c.target.legality clock output.toDraft id).isIllegal = false ∨
        id ∈ c.target.exempt input := by
  intro _ id present clock
  simpa [mode, Mode.allows] using convert_allows isLocal (by simp [mode]) succeeded present clock

/-- Legality fails without `IsLocal`: an operation that was found legal is not asked again. -/
theorem legality_needs_a_local_target :
    let target := Example.neighborly.target
    let result := convert Example.neighborly Example.neighbors
    result.succeeded ∧ 2 ∈ result.output.order ∧ target.exempt Example.neighbors = [] ∧
      target.legality 0 result.output.toDraft 2 = .dynamicallyIllegal := by
  decide +kernel

/-! ## Refinement -/

theorem output_refines_input (meaning : Meaning) (monotone : meaning.Monotone)
    (sound : c.Sound meaning) (wellFormed : input.WellFormed) :
    (convert c input).output.Refines meaning input :=
  (convert_refines monotone sound wellFormed).2

/-- So conversions can follow one another. -/
theorem output_is_well_formed (meaning : Meaning) (monotone : meaning.Monotone)
    (sound : c.Sound meaning) (wellFormed : input.WellFormed) :
    (convert c input).output.WellFormed :=
  (convert_refines monotone sound wellFormed).1

/-- The hypotheses can be met: these two patterns are right at every width, in every module. -/
theorem two_patterns_refine (mode target) (wellFormed : input.WellFormed) :
    (convert (Example.lowering mode target) input).output.Refines Example.meaning input :=
  output_refines_input _ input _ Example.monotone
    ⟨by simp [Example.lowering, Example.notToXor_sound, Example.mulToShift_sound], nofun⟩ wellFormed

/-- And they do rewrite. -/
theorem two_patterns_apply :
    let result := convert (Example.lowering .full Example.target) Example.input
    result.succeeded ∧ (result.output.body 2).map (·.2.name) =
      ["arith.constant", "arith.xori", "arith.constant", "arith.constant", "arith.shli",
        "func.return"] := by
  decide +kernel

/-- The conclusion can fail: with a pattern that drops `pebble.not`, it does. -/
theorem wrong_pattern_does_not_refine :
    let output := (convert Example.wrongLowering Example.input).output
    ¬output.Refines Example.meaning Example.input := by
  intro _ refines
  have : (convert _ _).output.runBlock _ _ _ _ _ ⊑ _ := refines 1 2 [some 5]
  rw [Example.input_returns, Example.wrong_output_returns] at this
  obtain ⟨_, ⟨_, rfl⟩, _ | ⟨same, _⟩⟩ | ⟨_, _, _, ⟨⟩⟩ := this [] _ ⟨rfl, rfl⟩
  simp [Val.Refines] at same

end Pebble
