import Proofs.Simulation

/-! # A replacement that refines its root, put in the root's place, refines the module -/

namespace Pebble

def numbered (first : Nat) : List Op → List (Nat × Op)
  | [] => []
  | op :: ops => (first, op) :: numbered (first + 1) ops

variable {l : Link}

/-- The state within a replacement, once its operations have given `made`. -/
structure Within (l : Link) (value : Ref → Value) (operands : List Val) (made : List (List Val))
    (target source : Env) : Prop where
  sim : Sim l target source
  refs : ∀ ref x, ref.read operands made = some x → target.Holds (value ref) x
  free : ∀ id, l.source.ops.size + made.length ≤ id → target.values (.op id) = none

theorem Within.holds {value operands made target source}
    (h : Within l value operands made target source)
    {ref : Ref} (valid : (ref.read operands made).isSome) :
    target.Holds (value ref) (ref.read operands made).join := by
  obtain ⟨x, found⟩ := Option.isSome_iff_exists.1 valid
  simpa [found] using h.refs ref x found

/-- The new operations in the module refine the replacement on its own. -/
theorem runOps_refines_runNew (monotone : l.meaning.Monotone) {enter' enter} {source : Env}
    (enters : l.Enters enter' enter) (root : Op) {value : Ref → Value} (operands results)
    (fresh : ∀ op index, value (.result op index) = ⟨.op (l.source.ops.size + op), index⟩)
    (taken : ∀ op, source.values (l.origin (.op (l.source.ops.size + op))) ≠ none)
    (ops : List NewOp) {made target} (within : Within l value operands made target source) :
    (runOps l.meaning enter'
        (numbered (l.source.ops.size + made.length) (ops.map (·.build root value))) target).Refines
      (fun target xs => Sim l target source ∧ Pointwise target.Holds (results.map value) xs)
      (runNew l.meaning operands (root.targets.map (enter source)) results ops made) := by
  induction ops generalizing made target with
  | nil =>
    simp only [runNew, withRefs]
    split
    next valid => exact .only ⟨within.sim, .map fun ref h => within.holds (valid ref h)⟩
    · exact .undefined
  | cons op ops ih =>
    simp only [runNew, withRefs]
    split
    case isFalse => exact .undefined
    next valid =>
    have free := within.free _ (Nat.le_refl _)
    have sim := within.sim.setTarget free (taken _)
    rw [List.map_cons, numbered, runOps.eq_2,
      if_pos ⟨free, List.forall_mem_map.2 fun ref h => (within.holds (valid ref h)).isSome⟩]
    refine .bind (monotone _ _ _ _ _ _ ?_ ?_) fun ys xs _ refine _ => ?_
    · simp only [NewOp.build, List.map_map]
      exact .map fun ref h => (within.holds (valid ref h)).get
    · cases inherits : op.inherits <;> simp only [NewOp.build, Op.targets, inherits]
      · exact .nil
      · exact .map fun block _ => enters _ _ (sim []) block
    have next : Within l value operands (made ++ [xs])
        (target.set (.op (l.source.ops.size + made.length)) ys) source := by
      refine ⟨sim ys, fun ref x found => ?_, by have := within.free; grind [Env.set]⟩
      obtain earlier | ⟨index, rfl, own⟩ :
          ref.read operands made = some x ∨ ∃ i, ref = .result made.length i ∧ xs[i]? = some x := by
        cases ref <;> grind [Ref.read]
      · exact (within.refs ref x earlier).set free ys
      · simpa [fresh, Env.Holds] using refine.get own
    simpa [Nat.add_assoc] using ih next

/-- `m` is `source` with the replacement `r` in the place of the operation `root`. -/
theorem replacement_refines {meaning : Meaning} (monotone : meaning.Monotone) {source m : Module}
    {root op} (found : source.ops[root]? = some op) (r : Replacement)
    (refines : RefinesOp meaning source op op.operands
      fun valueOf => r.run meaning (op.operands.map valueOf))
    {value standIn} (hvalue : value = Ref.value op.operands source.ops.size)
    (hstandIn : standIn = substitute (.op root) (r.results.map value))
    (acyclic : ∀ v ∈ r.results.map value, v.owner ≠ .op root)
    (bodies : ∀ block, m.body block = (source.body block).flatMap fun (id, other) =>
      if id = root then numbered source.ops.size (r.ops.map (·.build op (standIn ∘ value)))
      else [(id, other.rename standIn)]) :
    m.Refines meaning source := by
  let origin : Owner → Owner
    | .op id => .op (if source.ops.size ≤ id then root else id)
    | block => block
  have spares {v : Value} (h : v.owner ≠ .op root) : standIn v = v := by
    simp [hstandIn, substitute, h]
  have old : root < source.ops.size := by grind
  let l : Link := { meaning, source, standIn, origin }
  refine Link.refines (l := l)
    (fun _ => ⟨rfl, fun _ h => spares (by simp [h])⟩) bodies fun id other present => ?_
  dsimp only at present ⊢
  split
  case isFalse =>
    exact Link.simulates_kept monotone present ⟨by grind, fun _ h => spares (by simpa [h])⟩
  subst id
  cases found.symm.trans present
  intro enter' enter enters target env sim
  rw [runOps.eq_2 _ enter]
  split
  case isFalse => exact .undefined
  next valid =>
  have read (v) (h : v ∈ op.operands) := Env.read_eq_get (valid.2 v h)
  have start : Within l (standIn ∘ value) (op.operands.map env.get) [] target
      (env.set (.op root) []) := by
    refine ⟨sim.setSource _ [] (by simp), fun ref x h => ?_, fun id h => sim.free _ (by grind)⟩
    rcases ref with index | _ <;> simp [Ref.read] at h
    obtain ⟨v, operand, rfl⟩ := h
    simpa [hvalue, Ref.value, operand] using sim.values v _ (read v (List.mem_of_getElem? operand))
  have new := runOps_refines_runNew monotone enters op _ r.results
    (fun _ _ => by simp only [hvalue, Ref.value, Function.comp]; exact spares (by grind))
    (by simp [l, origin, Env.set]) r.ops start
  rw [← Behavior.bind_pure (runOps _ enter' _ _)]
  refine .bind (R := fun target xs => Sim l target (env.set (.op root) xs))
    (new.trans (refines env.get _ fun v h => sim.possible v _ (read v h)) ?_)
    fun _ _ _ sim _ => .only sim
  rintro target ys xs _ ⟨sim, holds⟩ refine gives
  rw [← env.set_set _ [] xs]
  refine sim.setSource _ xs fun index x h => ⟨?_, canGive_result found gives index x h⟩
  obtain ⟨y, h, yx⟩ := refine.get h
  obtain ⟨v, h, z, read, zy⟩ := holds.get h
  obtain ⟨ref, chosen, rfl⟩ : ∃ ref, r.results[index]? = some ref ∧ standIn (value ref) = v := by
    simpa using h
  rw [spares (acyclic _ (List.mem_map_of_mem (List.mem_of_getElem? chosen)))] at read
  exact ⟨z, by simpa [l, hstandIn, substitute, chosen], zy.trans yx⟩

end Pebble
