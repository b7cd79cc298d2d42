import Examples.Dialect
import Model.Soundness

/-! # Two of Pebble's patterns, proved at every width -/

namespace Pebble.Example

def constant (width bits : Nat) : NewOp :=
  { name := "arith.constant", attributes := [.number width, .number bits] }

/-- `name` of the root's first operand and a constant. -/
def withConstant (name : String) (width bits : Nat) : Replacement where
  ops := [
    constant width bits,
    { name, attributes := [.number width], operands := [.operand 0, .result 0 0] }]
  results := [.result 1 0]

/-- `pebble-not-to-arith`, of `lowering/src/pebble_to_llvm/integer.rs`. -/
def notToXor : Pattern where
  root := "pebble.not"
  generates := ["arith.constant", "arith.xori"]
  run call :=
    match call.op.attributes, call.adaptor with
    | [.number w], [_] =>
      { edits := (withConstant "arith.xori" w (2 ^ w - 1)).edits call call.adaptor }
    | _, _ => { givesUp := true }

theorem notToXor_sound : notToXor.Sound meaning := by
  intro call name
  simp only [notToXor] at name ⊢
  split
  case h_2 => exact .givesUp _
  next w x attributes operands =>
  refine .replaces _ _ (.inl rfl) fun valueOf regions _ => ?_
  have ones : BitVec.ofNat w (2 ^ w - 1) = .allOnes w := BitVec.eq_of_toNat_eq (by simp)
  cases _ : valueOf x <;>
    simpa [*, Replacement.run, withConstant, constant, runNew, withRefs, Ref.read, meaning, action,
      unary, binary, arithmetic, -BitVec.toNat_xor] using .refl _

/-- The bits of `v`, if it is a constant of this width. -/
def constantOf (d : Draft) (width : Nat) (v : Value) : Option (BitVec width) :=
  match v.owner with
  | .op id =>
    match d.ops[id]? with
    | some { name := "arith.constant", attributes := [.number w, .number bits], .. } =>
      if w = width then some (.ofNat width bits) else none
    | _ => none
  | .block _ => none

theorem constantOf_gives {d w v bits x} (h : constantOf d w v = some bits)
    (possible : d.CanGive meaning v x) : x = some bits.toNat := by
  unfold constantOf at h
  split at h
  case h_2 => cases h
  next id owner =>
  split at h
  case h_2 => cases h
  next found =>
  obtain ⟨_, _, _, _, ⟨_, ⟨⟩⟩, result⟩ := possible id _ owner found
  grind

/-- `mul-to-shift`, of `docs/lecture/rollback.rules`. -/
def mulToShift : Pattern where
  root := "arith.muli"
  benefit := 2
  generates := ["arith.constant", "arith.shli"]
  run call :=
    match call.op.attributes, call.adaptor with
    | [.number w], [_, factor] =>
      match (constantOf call.draft w factor).filter fun c => c.toNat = 2 ^ c.toNat.log2 with
      | some c => { edits := (withConstant "arith.shli" w c.toNat.log2).edits call call.adaptor }
      | none => { givesUp := true }
    | _, _ => { givesUp := true }

theorem mulToShift_sound : mulToShift.Sound meaning := by
  intro call name
  simp only [mulToShift] at name ⊢
  split
  case h_2 => exact .givesUp _
  next w x factor attributes operands =>
  split
  case h_2 => exact .givesUp _
  next c found =>
  obtain ⟨found, power⟩ := Option.filter_eq_some_iff.1 found
  refine .replaces _ _ (.inl rfl) fun valueOf regions possible => ?_
  have given := constantOf_gives found (possible factor (by simp [operands]))
  generalize c.toNat.log2 = k at power
  have power : c.toNat = 2 ^ k := by simpa using power
  have small : k < w := (Nat.pow_lt_pow_iff_right (by decide)).1 (power ▸ c.isLt)
  have fits : k % 2 ^ w = k := Nat.mod_eq_of_lt (Nat.lt_trans small Nat.lt_two_pow_self)
  cases _ : valueOf x <;>
    simpa [*, Replacement.run, withConstant, constant, runNew, withRefs, Ref.read, meaning, action,
      binary, arithmetic, Nat.shiftLeft_eq] using .refl _

end Pebble.Example
