import Proofs.History

/-! # A conversion that succeeds leaves only what its mode allows -/

namespace Pebble

/-- What the operation `id` is, apart from its place and from which values it uses. -/
def Draft.signature (d : Draft) (id : Nat) : Option (String × List Attr) :=
  d.ops[id]?.map fun op => (op.name, op.attributes)

/-- The target's condition looks at the operation alone: not at its neighbors, nor at the time. -/
def Target.IsLocal (t : Target) : Prop :=
  ∀ clock clock' d d' id, d.signature id = d'.signature id →
    t.condition clock d id = t.condition clock' d' id

variable {c : Conversion}

theorem legality_congr (h : c.target.IsLocal) (clock clock') {d d' : Draft} {id}
    (same : d.signature id = d'.signature id) :
    c.target.legality clock d id = c.target.legality clock' d' id := by
  unfold Target.legality
  rw [h clock clock' d d' id same]
  unfold Draft.signature at same
  cases _ : d.ops[id]? <;> cases _ : d'.ops[id]? <;> simp_all

/-- What `edits` may do to operations. -/
structure Changes (edits : List Edit) (d d' : Draft) : Prop where
  grows : d.ops.size ≤ d'.ops.size
  dead : d.dead ⊆ d'.dead
  name : ∀ id < d.ops.size, d'.ops[id]?.map (·.name) = d.ops[id]?.map (·.name)
  signature : ∀ id < d.ops.size, id ∉ edits.filterMap (Edit.modified true) →
    d'.signature id = d.signature id

theorem perform_changes {d d' : Draft} {edit entries} (h : d.perform edit = some (d', entries)) :
    Changes [edit] d d' := by
  cases edit <;>
    simp only [Draft.perform, Draft.update, Option.map_eq_some_iff, Option.bind_eq_bind,
      Option.bind_eq_some_iff, Option.ite_none_right_eq_some, Option.some.injEq, Prod.mk.injEq] at h
  all_goals constructor <;> grind [Draft.signature, Edit.modified]

theorem performAll_changes {edits} {d d' : Draft} {entries}
    (h : d.performAll edits = (d', entries, true)) : Changes edits d d' := by
  induction edits generalizing d entries with
  | nil => cases h; constructor <;> simp
  | cons edit edits ih =>
    unfold Draft.performAll at h
    split at h
    · cases h
    next middle _ performed =>
    obtain ⟨_, _, _, _⟩ := perform_changes performed
    obtain ⟨_, _, _, _⟩ := @ih middle (middle.performAll edits).2.1 (by grind)
    constructor <;> grind

/-- The operation `id` is not dead, and the mode does not let it stay. -/
def Offends (c : Conversion) (d : Draft) (id : Nat) : Prop :=
  id ∉ d.dead ∧ c.mode.allows (c.target.legality 0 d id) = false

theorem Offends.exists {d id} (h : Offends c d id) : id < d.ops.size := by
  false_or_by_contra
  have missing : d.ops[id]? = none := by simp_all
  have := h.2
  simp only [Target.legality, missing] at this
  cases _ : c.mode <;> simp_all [Mode.allows, Legality.isLegal, Legality.isIllegal]

theorem mem_withoutRepeats {id} {ids : List Nat} : id ∈ withoutRepeats ids ↔ id ∈ ids := by
  induction ids <;> grind [withoutRepeats, List.mem_of_mem_head?]

/-- The heart of it: whatever a rewrite makes offend, the driver visits next. -/
theorem Applied.offends (isLocal : c.target.IsLocal) {isFold call script after id}
    (applied : Applied c isFold call script after) (clock) (h : Offends c after id) :
    id ∈ touched c clock isFold call.id script.edits call.draft after ∨
      id ≠ call.id ∧ Offends c call.draft id := by
  obtain ⟨_, performed⟩ := applied.performed
  have changes := performAll_changes performed
  have inRange := h.exists
  simp only [touched, List.mem_append, mem_withoutRepeats]
  by_cases root : id = call.id
  · subst root
    simp [Draft.live, h.1, inRange]
  by_cases old : id < call.draft.ops.size
  · by_cases modified : id ∈ script.edits.filterMap (Edit.modified true)
    · have visited (inPlace) : id ∈ script.edits.filterMap (Edit.modified inPlace) := by
        obtain ⟨edit, _, _⟩ := List.mem_filterMap.1 modified
        exact List.mem_filterMap.2 ⟨edit, ‹_›, by cases edit <;> simp_all [Edit.modified]⟩
      refine .inl (.inl ?_)
      split
      · exact .tail _ (List.mem_filter.2 ⟨visited _, by simpa⟩)
      · exact visited _
    · exact .inr ⟨root, fun dead => h.1 (changes.dead dead),
        legality_congr isLocal 0 0 (changes.signature id old modified) ▸ h.2⟩
  · refine .inl (.inr (List.mem_filter.2 ⟨by grind, ?_⟩))
    simp [legality_congr isLocal clock 0 rfl, h.2]

theorem History.offends (isLocal : c.target.IsLocal) {d done d'} (h : History c d done d') {id}
    (offends : Offends c d' id) : Offends c d id ∧ id ∉ done := by
  induction h with
  | nil => simpa
  | append | forget => grind
  | dead dead => have := offends.exists; grind [Draft.live, Offends]
  | @allowed d other clock =>
    have := legality_congr isLocal clock 0 (d := d) (id := other) rfl
    grind [Offends]
  | @rewritten _ _ _ _ _ clock applied _ ih =>
    have := applied.offends isLocal clock (ih offends).1
    grind
  | @folded call _ after clock asked applied alone notLegal =>
    obtain root | ⟨_, before⟩ := applied.offends isLocal clock offends
    case inr => simpa
    -- It was not legal before. If it was unmarked, it still is, for a name never changes.
    obtain rfl : id = call.id := by simpa [alone] using root
    obtain ⟨alive, found⟩ :
      call.id ∉ call.draft.dead ∧ call.draft.ops[call.id]? = some call.op := by
      simpa [Draft.live] using applied.live
    obtain ⟨_, performed⟩ := applied.performed
    obtain ⟨op, foundAfter, name⟩ :
      ∃ op, after.ops[call.id]? = some op ∧ op.name = call.op.name := by
      simpa [found] using (performAll_changes performed).name call.id (by grind)
    refine ⟨⟨alive, ?_⟩, by simp⟩
    rw [legality_congr isLocal asked 0 rfl] at notLegal
    have now := offends.2
    simp only [Target.legality, found, foundAfter, name] at notLegal now ⊢
    cases _ : c.mode <;> grind [Mode.allows, Legality.isLegal, Legality.isIllegal]

theorem convert_allows (isLocal : c.target.IsLocal) {input} (mode : c.mode ≠ .analysis)
    (succeeded : (convert c input).succeeded) {id} (present : id ∈ (convert c input).output.order)
    (clock) :
    c.mode.allows (c.target.legality clock (convert c input).output.toDraft id) ∨
      id ∈ c.target.exempt input := by
  obtain ⟨failed, _⟩ | ⟨_, _, d, history, output⟩ := convert_cases c input
  · simp_all
  rw [output] at present ⊢
  rw [legality_congr isLocal clock 0 (d' := d)
    (by simp [Draft.signature, Draft.finish, Module.toDraft, Op.rename, Function.comp_def])]
  cases allowed : c.mode.allows (c.target.legality 0 d id)
  case true => simp
  obtain ⟨before, unvisited⟩ := history.offends isLocal ⟨by grind [Draft.finish], allowed⟩
  have : id < input.ops.size := before.exists
  grind [Target.worklist]

end Pebble
