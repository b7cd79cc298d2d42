import Model.Soundness
import Proofs.Behavior

/-!
# Rewriting operations one by one rewrites the module

The source and the target run side by side. Each value of the source has a stand-in in the target,
which refines it.
-/

namespace Pebble

@[simp] theorem Env.read_set (env : Env) (owner values v) :
    (env.set owner values).read v = if v.owner = owner then values[v.index]? else env.read v := by
  simp only [Env.read, Env.set]
  split <;> simp

@[simp] theorem Env.set_set (env : Env) (owner xs ys) :
    (env.set owner xs).set owner ys = env.set owner ys := by
  simp only [Env.set, Env.mk.injEq, and_true]
  grind

/-- `v` is in scope, and its value refines `x`. -/
def Env.Holds (env : Env) (v : Value) (x : Val) : Prop := ∃ y, env.read v = some y ∧ y.Refines x

theorem Env.Holds.isSome {env : Env} {v x} : env.Holds v x → (env.read v).isSome
  | ⟨_, h, _⟩ => by simp [h]

theorem Env.Holds.get {env : Env} {v x} : env.Holds v x → (env.get v).Refines x
  | ⟨_, h, _⟩ => by simpa [Env.get, h]

theorem Env.Holds.set {env : Env} {v x owner} (h : env.Holds v x) (free : env.values owner = none)
    (values) : (env.set owner values).Holds v x := by
  obtain ⟨y, found, _⟩ := h
  have : v.owner ≠ owner := by rintro rfl; simp [Env.read, free] at found
  exact ⟨y, by simpa [this], ‹_›⟩

theorem Env.read_eq_get {env : Env} {v} (h : (env.read v).isSome) :
    env.read v = some (env.get v) := by
  obtain ⟨_, h⟩ := Option.isSome_iff_exists.1 h
  simp [Env.get, h]

theorem runOps_append (meaning enter first second env) :
    runOps meaning enter (first ++ second) env =
      (runOps meaning enter first env).bind (runOps meaning enter second) := by
  induction first generalizing env with
  | nil => simp [runOps]
  | cons _ _ ih =>
    simp only [List.cons_append, runOps]
    split <;> simp [Behavior.bind_assoc, ih]

/-- How the target of a rewrite corresponds to its source. -/
structure Link where
  meaning : Meaning
  source : Module
  standIn : Value → Value := fun v => v
  /-- What each owner in the target was made for. -/
  origin : Owner → Owner := fun owner => owner

/-- The rewrite leaves `owner` and its values alone. -/
def Link.Spares (l : Link) (owner : Owner) : Prop :=
  l.origin owner = owner ∧ ∀ v, v.owner = owner → l.standIn v = v

structure Sim (l : Link) (target source : Env) : Prop where
  values : ∀ v x, source.read v = some x → target.Holds (l.standIn v) x
  possible : ∀ v x, source.read v = some x → l.source.CanGive l.meaning v x
  free : ∀ owner, source.values (l.origin owner) = none → target.values owner = none
  blocks : ∀ block, Option.Rel Region.Refines (target.blocks block) (source.blocks block)

variable {l : Link} {target source : Env}

theorem Sim.setSource (h : Sim l target source) (owner) (xs : List Val)
    (each : ∀ index x, xs[index]? = some x →
      target.Holds (l.standIn ⟨owner, index⟩) x ∧ l.source.CanGive l.meaning ⟨owner, index⟩ x) :
    Sim l target (source.set owner xs) where
  values | ⟨_, _⟩, _ => by have := h.values; grind [Env.read_set]
  possible | ⟨_, _⟩, _ => by have := h.possible; grind [Env.read_set]
  free := by have := h.free; grind [Env.set]
  blocks := h.blocks

theorem Sim.setTarget (h : Sim l target source) {owner} (free : target.values owner = none)
    (taken : source.values (l.origin owner) ≠ none) (ys) : Sim l (target.set owner ys) source where
  values v x found := (h.values v x found).set free ys
  possible := h.possible
  free := by have := h.free; grind [Env.set]
  blocks := h.blocks

theorem Sim.set (h : Sim l target source) {owner xs ys} (spared : l.Spares owner)
    (free : source.values owner = none) (refine : ValsRefine ys xs)
    (possible : ∀ index x, xs[index]? = some x → l.source.CanGive l.meaning ⟨owner, index⟩ x) :
    Sim l (target.set owner ys) (source.set owner xs) := by
  have entered := (h.setSource owner [] (by simp)).setTarget (owner := owner)
    (h.free _ (by rwa [spared.1])) (by simp [spared.1, Env.set]) ys
  rw [← source.set_set owner [] xs]
  refine entered.setSource owner xs fun index x found => ⟨?_, possible index x found⟩
  simpa [spared.2 ⟨owner, index⟩ rfl, Env.Holds] using refine.get found

theorem canGive_result {m : Module} {meaning : Meaning} {id op operands regions events results}
    (found : m.ops[id]? = some op)
    (gives : meaning op.name op.attributes operands regions events (.next results)) (index x)
    (h : results[index]? = some x) : m.CanGive meaning ⟨.op id, index⟩ x := by
  rintro _ _ ⟨⟩ again
  cases found.symm.trans again
  exact ⟨_, _, _, _, gives, h⟩

/-- Entering a block in the target refines entering it in the source. -/
def Link.Enters (l : Link) (enter' enter : Env → Nat → Region) : Prop :=
  ∀ target source, Sim l target source → ∀ block, (enter' target block).Refines (enter source block)

/-- The operations `new` of the target refine the operations `old` of the source. -/
def Link.Simulates (l : Link) (new old : List (Nat × Op)) : Prop :=
  ∀ enter' enter, l.Enters enter' enter → ∀ target source, Sim l target source →
    (runOps l.meaning enter' new target).Refines (Sim l) (runOps l.meaning enter old source)

/-- An operation that keeps its number, and is changed in place or not at all. -/
theorem Link.simulates_modified (monotone : l.meaning.Monotone) {id} {op new : Op}
    (found : l.source.ops[id]? = some op) (spared : l.Spares (.op id))
    (targets : new.targets = op.targets) (operands : new.operands ⊆ op.operands)
    (refines : RefinesOp l.meaning l.source op op.operands
      fun valueOf => l.meaning new.name new.attributes (new.operands.map valueOf)) :
    l.Simulates [(id, new.rename l.standIn)] [(id, op)] := by
  intro enter' enter enters target source sim
  rw [runOps.eq_2 _ enter]
  split
  case isFalse => exact .undefined
  next valid =>
  have read (v) (h : v ∈ op.operands) := Env.read_eq_get (valid.2 v h)
  have holds (v) (h : v ∈ new.operands) := sim.values v _ (read v (operands h))
  rw [runOps.eq_2, if_pos ⟨sim.free _ (spared.1.symm ▸ valid.1),
    List.forall_mem_map.2 fun v h => (holds v h).isSome⟩]
  refine .bind (.then ?_ (refines source.get _ fun v h => sim.possible v _ (read v h)))
    fun ys xs _ refine gives => .only (sim.set spared valid.1 refine (canGive_result found gives))
  refine monotone _ _ _ _ _ _ ?_ (targets ▸ .map fun block _ =>
    enters _ _ (sim.set spared valid.1 .nil (by simp)) block)
  simp only [Op.rename, List.map_map]
  exact .map fun v h => (holds v h).get

theorem Link.simulates_kept (monotone : l.meaning.Monotone) {id op}
    (found : l.source.ops[id]? = some op) (spared : l.Spares (.op id)) :
    l.Simulates [(id, op.rename l.standIn)] [(id, op)] :=
  simulates_modified monotone found spared rfl (List.Subset.refl _) fun _ _ _ => .refl _

theorem Link.simulates_flatMap {expand : Nat × Op → List (Nat × Op)} {ops : List (Nat × Op)}
    (each : ∀ op ∈ ops, l.Simulates (expand op) [op]) : l.Simulates (ops.flatMap expand) ops := by
  intro enter' enter enters target source sim
  induction ops generalizing target source with
  | nil => exact .only sim
  | cons op ops ih =>
    rw [List.flatMap_cons, runOps_append, ← List.singleton_append, runOps_append]
    exact .bind (each op (by simp) _ _ enters _ _ sim) fun _ _ _ sim _ => ih (by grind) _ _ sim

theorem Link.enters {m : Module} (spared : ∀ block, l.Spares (.block block))
    (bodies : ∀ block, l.Simulates (m.body block) (l.source.body block)) (depth) :
    l.Enters (m.runBlock l.meaning depth) (l.source.runBlock l.meaning depth) := by
  induction depth with
  | zero => exact fun _ _ _ _ _ _ _ => .only rfl
  | succ depth ih =>
    intro target source sim block ys xs refine
    have back := sim.blocks block
    simp only [Module.runBlock]
    generalize target.blocks block = t, source.blocks block = s at back
    cases back with
    | some again => exact again ys xs refine
    | none =>
      cases free : source.values (.block block)
      case some => exact .undefined
      rw [sim.free (.block block) ((spared block).1.symm ▸ free)]
      have inner := sim.set (spared block) free refine (by rintro _ _ _ _ _ ⟨⟩)
      refine .bind (bodies block _ _ ih _ _ ⟨inner.values, inner.possible, inner.free, fun b => ?_⟩)
        fun _ _ _ _ _ => .only .nil
      simp only [Env.remember]
      split
      · exact .some (ih _ _ sim block)
      · exact sim.blocks b

theorem Module.found_of_mem_body {m : Module} {block id op} (h : (id, op) ∈ m.body block) :
    m.ops[id]? = some op := by
  grind [Module.body, Option.filter_eq_some_iff, Option.map_eq_some_iff]

/-- If `m` has `expand op` in the place of each `op`, and each refines, then so does `m`. -/
theorem Link.refines {m : Module} {expand : Nat × Op → List (Nat × Op)}
    (spared : ∀ block, l.Spares (.block block))
    (bodies : ∀ block, m.body block = (l.source.body block).flatMap expand)
    (each : ∀ id op, l.source.ops[id]? = some op → l.Simulates (expand (id, op)) [(id, op)]) :
    m.Refines l.meaning l.source := fun depth block arguments =>
  enters spared
    (fun block => bodies block ▸ simulates_flatMap fun _ h => each _ _ (Module.found_of_mem_body h))
    depth {} {} ⟨by simp [Env.read], by simp [Env.read], by simp, fun _ => .none⟩ block _ _
    (.refl arguments)

end Pebble
