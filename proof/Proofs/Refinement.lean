import Proofs.History
import Proofs.Replacement

/-!
# Sound patterns give a conversion that refines

A draft means what it would if the conversion ended now, which is `Draft.finish`. Each committed
rewrite refines that, although it only adds operations and promises.
-/

namespace Pebble

/-- What sound rewrites keep true of a draft. -/
structure Draft.Tidy (d : Draft) : Prop where
  wellFormed : d.WellFormed
  placed : ∀ id < d.ops.size, id ∉ d.dead → id ∈ d.order
  dead : ∀ id ∈ d.dead, id < d.ops.size
  fresh : ∀ id index, d.ops.size ≤ id → resolve d.replacements ⟨.op id, index⟩ = ⟨.op id, index⟩
  idempotent : ∀ v, resolve d.replacements (resolve d.replacements v) = resolve d.replacements v

/-- What the operation `id` adds to `block` once the draft is finished. -/
def Draft.entry (d : Draft) (block id : Nat) : Option (Nat × Op) :=
  ((d.live id).filter (·.block == block)).map fun op => (id, op.rename (resolve d.replacements))

theorem Draft.finish_body (d : Draft) (block) :
    d.finish.body block = d.order.filterMap (d.entry block) := by
  simp only [Module.body, finish, List.filterMap_filter]
  congr 1
  funext id
  by_cases id ∈ d.dead <;> cases _ : d.ops[id]? <;> simp_all [entry, live, Op.rename, Option.filter]

theorem filterMap_eq_flatMap {α β : Type} {f g : α → Option β} {expand : β → List β}
    {items : List α}
    (h : ∀ item ∈ items, (f item).toList = (g item).toList.flatMap expand) :
    items.filterMap f = (items.filterMap g).flatMap expand := by
  induction items with
  | nil => rfl
  | cons item _ ih =>
    have := h item (by simp)
    cases _ : f item <;> cases _ : g item <;> simp_all <;> grind

variable {meaning : Meaning} {d : Draft}

theorem RefinesOp.finish {op : Op} {operands new}
    (h : RefinesOp meaning d.toModule op operands new) :
    RefinesOp meaning d.finish (op.rename (resolve d.replacements)) operands new :=
  fun valueOf regions possible => h valueOf regions fun v operand id definer owner found =>
    possible v operand id (definer.rename (resolve d.replacements)) owner
      (by simp [Draft.finish, found])

theorem Draft.of_live {id op} (h : d.live id = some op) :
    id ∉ d.dead ∧ d.ops[id]? = some op ∧ id < d.ops.size ∧
      d.finish.ops[id]? = some (op.rename (resolve d.replacements)) := by
  grind [Draft.live, Draft.finish]

/-! ## A change in place -/

theorem modify_refines (monotone : meaning.Monotone) (tidy : d.Tidy)
    {clock id op attributes operands}
    (live : d.live id = some op) {after entries}
    (subset : operands.map (resolve d.replacements) ⊆ Call.adaptor ⟨clock, d, id, op⟩)
    (refines : RefinesOp meaning d.toModule op (Call.adaptor ⟨clock, d, id, op⟩) fun valueOf =>
      meaning op.name attributes ((operands.map (resolve d.replacements)).map valueOf))
    (performed : d.performAll [.modify id attributes operands op.successors] =
      (after, entries, true)) :
    after.Tidy ∧ after.finish.Refines meaning d.finish := by
  obtain ⟨alive, found, old, finished⟩ := d.of_live live
  simp only [Draft.performAll, Draft.perform, Draft.update, found] at performed
  cases performed
  refine ⟨by obtain ⟨⟨_, _⟩, _, _, _, _⟩ := tidy; constructor <;> simp_all [Module.WellFormed], ?_⟩
  let new := Op.rename (resolve d.replacements) { op with attributes, operands }
  have unchanged (op : Op) : op.rename (fun v => v) = op := by simp [Op.rename]
  refine Link.refines (l := { meaning, source := d.finish })
    (expand := fun (i, other) => [(i, if i = id then new else other)]) (fun _ => ⟨rfl, by simp⟩)
    (fun block => ?_) fun i other present => ?_
  · simp only [Draft.finish_body]
    refine filterMap_eq_flatMap fun i _ => ?_
    by_cases root : i = id
    · by_cases op.block = block <;> simp_all [Draft.entry, Draft.live, Option.filter, new]
    · simp only [Draft.entry, Draft.live, Array.getElem?_setIfInBounds_ne (Ne.symm root)]
      cases Option.filter _ _ <;> simp [root]
  · dsimp only at present ⊢
    split
    · subst i
      cases finished.symm.trans present
      exact unchanged new ▸ Link.simulates_modified (l := { meaning, source := d.finish }) monotone
        present ⟨rfl, by simp⟩ rfl subset refines.finish
    · simpa [unchanged] using
        Link.simulates_kept (l := { meaning, source := d.finish }) monotone present ⟨rfl, by simp⟩

/-! ## A replacement -/

theorem performAll_creates {root front back} (ops : List Op) (rest : List Edit) {after}
    (order : d.order = front ++ root :: back) (first : root ∉ front) (old : root < d.ops.size)
    (performed : ∃ entries,
      d.performAll (ops.map (.create · root) ++ rest) = (after, entries, true)) :
    ∃ entries, Draft.performAll { d with
      ops := d.ops ++ ops.toArray
      order := front ++ List.range' d.ops.size ops.length ++ root :: back } rest =
        (after, entries, true) := by
  induction ops generalizing d front with
  | nil => simpa [← order] using performed
  | cons op ops ih =>
    have inserted : d.order.insertIdx (d.order.idxOf root) d.ops.size =
        (front ++ [d.ops.size]) ++ root :: back := by
      rw [order]
      clear order performed
      induction front with
      | nil => simp
      | cons other _ ih =>
        simp [List.idxOf_cons, show (other == root) = false by grind, ih (by grind)]
    obtain ⟨_, performed⟩ := performed
    simp only [List.map_cons, List.cons_append, Draft.performAll, Draft.perform, positionOf,
      inserted, Prod.mk.injEq] at performed
    simpa [List.range'_succ] using
      ih (d := { d with ops := d.ops.push op, order := (front ++ [d.ops.size]) ++ root :: back })
        rfl (by grind) (by grind) ⟨_, Prod.ext performed.1 (Prod.ext rfl performed.2.2)⟩

/-- The draft once `ops` were made before `root`, and `values` promised for its results. -/
structure Replaced (d after : Draft) (root : Nat) (ops : List Op) (values : List Value) : Prop where
  order : ∃ front back, d.order = front ++ root :: back ∧
    after.order = front ++ List.range' d.ops.size ops.length ++ root :: back
  size : after.ops.size = d.ops.size + ops.length
  old : ∀ id < d.ops.size, id ≠ root → after.ops[id]? = d.ops[id]?
  new : ∀ index, after.ops[d.ops.size + index]? = ops[index]?
  dead : after.dead = root :: d.dead
  replacements : after.replacements = (.op root, values) :: d.replacements
  acyclic : ∀ v ∈ values, v.owner ≠ .op root

theorem Module.nested_eq_nil {m : Module} {id op} (found : m.ops[id]? = some op)
    (h : op.regions = []) :
    m.nested id = [] := by
  unfold nested
  cases m.ops.size <;> simp [below, found, h]

theorem replaced (tidy : d.Tidy) {root op ops values after} (live : d.live root = some op)
    (performed : ∃ entries, d.performAll (ops.map (.create · (some root)) ++
      [.setRegions root [], .replace root values]) = (after, entries, true)) :
    Replaced d after root ops (values.map (resolve d.replacements)) := by
  obtain ⟨alive, found, old, _⟩ := d.of_live live
  obtain ⟨front, back, order, first⟩ := List.eq_append_cons_of_mem (tidy.placed root old alive)
  obtain ⟨_, performed⟩ := performAll_creates ops _ order first old performed
  simp only [Draft.performAll, Draft.perform, Draft.update, Array.getElem?_append_left old, found,
    Option.map_some] at performed
  rw [Module.nested_eq_nil (op := { op with regions := [] }) (by grind) rfl] at performed
  split at performed
  · cases performed
  next accepted =>
  obtain ⟨⟨_, acyclic⟩, ⟨⟩⟩ := Option.ite_none_right_eq_some.1 accepted
  cases performed
  exact ⟨⟨front, back, order, rfl⟩, by simp, by grind, by grind, rfl, rfl, acyclic⟩

theorem Replaced.tidy {after root ops} {values : List Value} (tidy : d.Tidy)
    (old : root < d.ops.size)
    (h : Replaced d after root ops (values.map (resolve d.replacements))) : after.Tidy := by
  obtain ⟨⟨front, back, before, order⟩, size, -, -, dead, replacements, acyclic⟩ := h
  obtain ⟨⟨nodup, inRange⟩, placed, wasDead, fresh, idempotent⟩ := tidy
  have perm : after.order.Perm (List.range' d.ops.size ops.length ++ d.order) := by
    rw [before, order, ← List.append_assoc]
    exact List.perm_append_comm.append_right _
  have mem (id) : id ∈ after.order ↔ d.ops.size ≤ id ∧ id < after.ops.size ∨ id ∈ d.order := by
    simp [perm.mem_iff, size]
  clear before order
  refine ⟨⟨perm.nodup_iff.2 (List.nodup_append.2 ⟨List.nodup_range', nodup, by grind⟩), by grind⟩,
    by grind, by grind, by grind [resolve, substitute], fun v => ?_⟩
  simp only [replacements, resolve]
  by_cases own : (resolve d.replacements v).owner = .op root
  · cases found : values[(resolve d.replacements v).index]? with
    | none => simp [substitute, own, found, idempotent]
    | some new =>
      simp [substitute, own, found, idempotent,
        acyclic _ (List.mem_map_of_mem (List.mem_of_getElem? found))]
  · simp [substitute, own, idempotent]

theorem entries_numbered {after : Draft} {block home} (ops : List Op) (first)
    (live : ∀ index, after.live (first + index) = ops[index]?)
    (same : ∀ op ∈ ops, op.block = home) :
    (List.range' first ops.length).filterMap (after.entry block) =
      if home = block then numbered first (ops.map (·.rename (resolve after.replacements)))
      else [] := by
  induction ops generalizing first with
  | nil => simp [numbered]
  | cons op ops ih =>
    have head : after.live first = some op := live 0
    have tail := ih (first + 1)
      (fun i => by simpa [Nat.add_assoc, Nat.add_comm 1] using live (i + 1))
      (by grind)
    by_cases home = block <;> simp_all [List.range'_succ, Draft.entry, Option.filter, numbered]

theorem Replaced.body {after root op ops values} (h : Replaced d after root ops values)
    (tidy : d.Tidy)
    (live : d.live root = some op) (same : ∀ new ∈ ops, new.block = op.block) (block) :
    after.finish.body block = (d.finish.body block).flatMap fun (id, other) =>
      if id = root then numbered d.ops.size (ops.map (·.rename (resolve after.replacements)))
      else [(id, other.rename (substitute (.op root) values))] := by
  obtain ⟨front, back, before, order⟩ := h.order
  obtain ⟨nodup, inRange⟩ := tidy.wellFormed
  have new := entries_numbered (after := after) (block := block) ops d.ops.size
    (by have := tidy.dead; have := h.new; have := h.dead; grind [Draft.live]) same
  simp only [Draft.finish_body]
  rw [order, before, ← List.singleton_append (l := back)]
  simp only [List.filterMap_append, List.flatMap_append, new, ← List.append_assoc]
  have others (ids : List Nat) (_ : ∀ id ∈ ids, id < d.ops.size ∧ id ≠ root) {new} :
      ids.filterMap (after.entry block) = (ids.filterMap (d.entry block)).flatMap fun (id, other) =>
        if id = root then new else [(id, other.rename (substitute (.op root) values))] := by
    refine filterMap_eq_flatMap fun id _ => ?_
    have : after.live id = d.live id := by have := h.old id; have := h.dead; grind [Draft.live]
    simp only [Draft.entry, this]
    cases Option.filter _ _ <;> simp [show id ≠ root by grind, Op.rename, h.replacements, resolve]
  have apart : ∀ id ∈ front ++ back, id < d.ops.size ∧ id ≠ root := by
    rw [before] at nodup inRange
    have := (List.nodup_cons.1 (List.perm_middle.nodup_iff.1 nodup)).1
    exact fun id mem =>
      ⟨inRange id (List.perm_middle.mem_iff.2 (.tail _ mem)), fun h => this (h ▸ mem)⟩
  rw [← others front (List.forall_mem_append.1 apart).1,
    ← others back (List.forall_mem_append.1 apart).2]
  have gone : after.live root = none := by simp [Draft.live, h.dead]
  by_cases op.block = block <;> simp [Draft.entry, Option.filter, *]

theorem replace_refines (monotone : meaning.Monotone) {call : Call} (tidy : call.draft.Tidy)
    (live : call.draft.live call.id = some call.op) {r : Replacement} {inputs after}
    (given : inputs = call.adaptor ∨ inputs = call.op.operands)
    (refines : RefinesOp meaning call.draft.toModule call.op call.adaptor
      fun valueOf => r.run meaning (call.adaptor.map valueOf))
    (performed : ∃ entries, call.draft.performAll (r.edits call inputs) = (after, entries, true)) :
    after.Tidy ∧ after.finish.Refines meaning call.draft.finish := by
  obtain ⟨_, _, old, finished⟩ := Draft.of_live live
  have h := replaced tidy live performed
  refine ⟨h.tidy tidy old, ?_⟩
  have size : call.draft.finish.ops.size = call.draft.ops.size := by simp [Draft.finish]
  have converted : inputs.map (resolve call.draft.replacements) = call.adaptor := by
    rcases given with rfl | rfl <;> simp [Call.adaptor, tidy.idempotent]
  have value : resolve call.draft.replacements ∘ Ref.value inputs call.draft.ops.size =
      Ref.value call.adaptor call.draft.ops.size := by
    funext ref
    rcases ref with index | _
    · cases found : inputs[index]? <;> simp [Ref.value, ← converted, found, tidy.fresh]
    · simp [Ref.value, tidy.fresh]
  rw [List.map_map, value] at h
  refine replacement_refines monotone finished r refines.finish (by rw [size]; rfl) rfl h.acyclic
    fun block => ?_
  rw [h.body tidy live (by simp [NewOp.build]), size, ← value]
  simp [h.replacements, ← value, resolve, Op.rename, NewOp.build, Function.comp_def]

/-! ## A whole conversion -/

theorem Module.Refines.trans {a b c : Module} (first : a.Refines meaning b)
    (second : b.Refines meaning c) :
    a.Refines meaning c :=
  fun depth block arguments => (first depth block arguments).then (second depth block arguments)

variable {c : Conversion} (monotone : meaning.Monotone) (sound : c.Sound meaning)
include monotone sound

theorem Applied.refines {isFold call script after} (h : Applied c isFold call script after)
    (tidy : call.draft.Tidy) : after.Tidy ∧ after.finish.Refines meaning call.draft.finish := by
  obtain ⟨live, gives, succeeds, performed⟩ := h
  have : script.Sound meaning call := by
    cases isFold
    · obtain ⟨p, known, root, rfl⟩ := gives
      exact sound.patterns p known call root.symm
    · exact sound.fold call script gives
  cases this with
  | givesUp => cases succeeds
  | replaces _ _ given refines => exact replace_refines monotone tidy live given refines performed
  | modifies _ _ _ converted subset refines =>
    subst converted
    exact modify_refines monotone tidy live subset refines performed.choose_spec

theorem History.refines {done after} (h : History c d done after) (tidy : d.Tidy) :
    after.Tidy ∧ after.finish.Refines meaning d.finish := by
  induction h with
  | nil | dead | allowed => exact ⟨tidy, fun _ _ _ => .refl _⟩
  | forget _ ih => exact ih tidy
  | folded applied => exact applied.refines monotone sound tidy
  | append _ _ first second =>
    obtain ⟨tidy, first⟩ := first tidy
    exact (second tidy).imp_right (·.trans first)
  | rewritten applied _ second =>
    obtain ⟨tidy, first⟩ := applied.refines monotone sound tidy
    exact (second tidy).imp_right (·.trans first)

theorem convert_refines {input : Module} (wellFormed : input.WellFormed) :
    (convert c input).output.WellFormed ∧ (convert c input).output.Refines meaning input := by
  obtain ⟨_, same⟩ | ⟨_, _, d, history, output⟩ := convert_cases c input
  · exact same.symm ▸ ⟨wellFormed, fun _ _ _ => .refl _⟩
  have start : input.toDraft.finish = input := by
    have (op : Op) : op.rename (resolve []) = op := by simp [Op.rename, resolve]
    cases input
    simp +contextual [Draft.finish, Module.toDraft, Array.map_id'' this]
  obtain ⟨⟨⟨nodup, inRange⟩, _⟩, refines⟩ := history.refines monotone sound
    ⟨wellFormed, by grind [Module.toDraft], by grind [Module.toDraft],
      fun _ _ _ => rfl, fun _ => rfl⟩
  rw [output]
  exact ⟨⟨nodup.filter _, by grind [Draft.finish]⟩, start ▸ refines⟩

end Pebble
