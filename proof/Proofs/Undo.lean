import Model.Driver

/-! # Undoing the journal restores the IR exactly -/

namespace Pebble

theorem positionOf_le (order : List Nat) (before : Option Nat) :
    positionOf order before ≤ order.length := by
  cases before <;> simp [positionOf, List.idxOf_le_length]

theorem set_back {ops : Array Op} {id : Nat} {old : Op} (h : ops[id]? = some old) :
    ops.setIfInBounds id old = ops := by
  apply Array.ext_getElem?
  grind

theorem link_back {order : List Nat} {id : Nat} (h : id ∈ order) :
    (order.eraseIdx (order.idxOf id)).insertIdx (order.idxOf id) id = order := by
  induction order with
  | nil => cases h
  | cons first rest ih =>
    by_cases same : first = id
    · simp [same]
    · have : (first == id) = false := by simpa using same
      simp [List.idxOf_cons, this, ih (by grind)]

theorem undo_update {d d' : Draft} {id change entries}
    (h : d.update id change = some (d', entries)) : d'.undoAll entries = d := by
  simp only [Draft.update, Option.map_eq_some_iff, Prod.mk.injEq] at h
  obtain ⟨old, found, rfl, rfl⟩ := h
  simp [Draft.undoAll, Draft.undo, set_back found]

theorem undo_perform {d d' : Draft} {edit entries} (h : d.perform edit = some (d', entries)) :
    d'.undoAll entries = d := by
  cases edit with
  | modify | setOperands | setRegions => exact undo_update h
  | create | setArguments =>
    cases h
    simp [Draft.undoAll, Draft.undo, List.eraseIdx_insertIdx_self]
  | move id =>
    simp only [Draft.perform, Option.bind_eq_bind, Option.bind_eq_some_iff] at h
    obtain ⟨old, found, _, placed, h⟩ := h
    have placed : id ∈ d.order := by simpa [guard] using placed
    cases h
    simp [Draft.undoAll, Draft.undo, List.eraseIdx_insertIdx_self, link_back placed, set_back found]
  | replace | replaceValues =>
    simp only [Draft.perform, Option.ite_none_right_eq_some] at h
    cases h.2
    simp [Draft.undoAll, Draft.undo]

theorem undoAll_append (d : Draft) (later earlier : List Entry) :
    d.undoAll (later ++ earlier) = (d.undoAll later).undoAll earlier :=
  List.foldl_append

theorem undo_performAll (d : Draft) (edits : List Edit) :
    (d.performAll edits).1.undoAll (d.performAll edits).2.1 = d := by
  induction edits generalizing d with
  | nil => rfl
  | cons edit edits ih =>
    unfold Draft.performAll
    split
    · rfl
    · next performed => simp [undoAll_append, ih, undo_perform performed]

/-- The journal of `t` is that of `s` and then entries which lead back to the IR of `s`. -/
def State.Extends (t s : State) : Prop :=
  ∃ entries, t.journal = entries ++ s.journal ∧ t.draft.undoAll entries = s.draft

theorem State.Extends.refl (s : State) : s.Extends s := ⟨[], rfl, rfl⟩

theorem State.Extends.trans {u t s : State} : u.Extends t → t.Extends s → u.Extends s
  | ⟨later, h₁, h₂⟩, ⟨earlier, h₃, h₄⟩ =>
    ⟨later ++ earlier, by simp [h₁, h₃], by simp [undoAll_append, h₂, h₄]⟩

theorem State.Extends.rollback {t s : State} (h : t.Extends s) :
    (t.rollback s.journal.length).draft = s.draft ∧
      (t.rollback s.journal.length).journal = s.journal := by
  obtain ⟨entries, journal, undone⟩ := h
  simp [State.rollback, journal, undone]

end Pebble
