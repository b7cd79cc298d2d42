import Lean
import Theorems

/-!
Prints the axioms of each theorem in `Theorems.lean`. It fails if anything in the model or the
proofs rests on more than Lean's own three, as it would after a `sorry` or a `native_decide`.
-/

open Lean

run_cmd do
  let env ← getEnv
  let mut printed := 0
  for module in env.header.moduleNames, data in env.header.moduleData do
    unless module.getRoot ∈ [`Model, `Proofs, `Examples, `Theorems] do continue
    for name in data.constNames do
      let axioms := (← collectAxioms name).toList
      unless axioms.all (· ∈ [``propext, ``Classical.choice, ``Quot.sound]) do
        throwError "{name} rests on {axioms}"
      if module == `Theorems && (← findDeclarationRanges? name).isSome then
        IO.println s!"{name}: {axioms}"
        printed := printed + 1
  if printed = 0 then throwError "there is no theorem"
