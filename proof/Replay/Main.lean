import Replay.Trace

/-!
# `replay TRACE...`

Runs the proved `convert` on each recorded conversion, and compares its steps and its output with
those of the Rust driver.
-/

namespace Pebble

def usage : String := "Usage: replay TRACE...

Replays traces of `pebble-opt --trace=replay` on the Lean model of the legalizer.
Exit status: 0 if all conversions agree, 1 if one differs, 2 for bad input,
3 if one is not modelled or there is none."

/-- The first place at which two lists differ, with what each has there. -/
def firstDifference {α : Type} [DecidableEq α] :
    List α → List α → (place : Nat := 0) → Option (Nat × Option α × Option α)
  | [], [], _ => none
  | a :: as, b :: bs, place =>
    if a = b then firstDifference as bs (place + 1) else some (place, some a, some b)
  | as, bs, place => some (place, as.head?, bs.head?)

def Value.describe : Value → String
  | ⟨.op id, index⟩ => s!"result {index} of op {id}"
  | ⟨.block id, index⟩ => s!"argument {index} of block {id}"

/-- The name of a constructor, without its namespace. -/
def lastWord {α : Type} [Repr α] (value : α) : String :=
  ((reprStr value).splitOn ".").getLastD ""

def Step.describe (r : Recording) : Step → String
  | .started worklist => s!"starts with the worklist {worklist}"
  | .entered op legality => s!"enters op {op}, which is {lastWord legality}"
  | .trying none => "tries the fold"
  | .trying (some index) => s!"tries the pattern '{(r.patterns[index]?.map (·.name)).getD "?"}'"
  | .returned adaptor => s!"has run it on the operands {adaptor.map Value.describe}"
  | .committed => "commits"
  | .refused reason => s!"refuses the attempt ({lastWord reason})"
  | .left legalized => s!"leaves the op (legalized: {legalized})"
  | .finished succeeded restored => s!"finishes (succeeded: {succeeded}, restored: {restored})"

def describeOp : Nat × Op × List Nat → String
  | (id, op, casts) =>
    let attributes := op.attributes.map fun
      | .number value => toString value
      | .text text | .operandType text | .resultType text => text
    s!"has op {id}, '{op.name}' {op.operands.map Value.describe} {attributes} in block {op.block}, \
      with regions {op.regions}, successors {op.successors} and casts of the operands {casts}"

def contrast {α : Type} (what : String) (describe : α → String) :
    Nat × Option α × Option α → String
  | (place, rust, model) =>
    let side (it : Option α) := (it.map describe).getD "has ended"
    s!"{what} {place} differs\n  the Rust driver {side rust}\n  the model {side model}"

/-- A recording that stops early is compared as far as it goes. -/
def Recording.difference (r : Recording) : Option String :=
  let { steps, output, .. } := convert r.conversion r.module
  let inSteps (steps : List Step) :=
    (firstDifference (r.records.toList.map (·.step)) steps).map (contrast "step" (Step.describe r))
  if r.unmodelled.isSome then inSteps (steps.take r.records.size) else
    let listing := (0 :: output.nested 0).filterMap fun id =>
      output.ops[id]?.map (id, ·, output.casts id)
    inSteps steps <|>
      (firstDifference r.output listing).map (contrast "the output at op" describeOp)

structure Tally where
  agree : Nat := 0
  differ : Nat := 0
  unmodelled : Nat := 0
  /-- How the attempts ended, in the conversions that agree. -/
  attempts : Std.TreeMap String Nat := {}

def countAttempt (counts : Std.TreeMap String Nat) (record : Record) : Std.TreeMap String Nat :=
  let count (ending : String) := counts.insert ending (counts.getD ending 0 + 1)
  match record.step with
  | .committed => count "committed"
  | .refused reason => count (lastWord reason)
  | _ => counts

def replayFile (tally : Tally) (path : String) : IO Tally := do
  let recordings ← IO.ofExcept <| (parseTrace (← IO.FS.readFile path)).mapError (s!"{path}: {·}")
  recordings.zipIdx.foldlM (init := tally) fun tally (r, index) => do
    let say (text : String) := IO.println s!"{path}: conversion {index + 1}: {text}"
    if let some difference := r.difference then
      say difference
      return { tally with differ := tally.differ + 1 }
    if let some reason := r.unmodelled then
      say s!"not modelled: {reason}"
      return { tally with unmodelled := tally.unmodelled + 1 }
    let attempts := r.records.foldl countAttempt tally.attempts
    return { tally with agree := tally.agree + 1, attempts }

end Pebble

open Pebble in
def main (paths : List String) : IO UInt32 := do
  if "--help" ∈ paths then IO.println usage; return 0
  if paths.isEmpty then IO.eprintln usage; return 2
  try
    let { agree, differ, unmodelled, attempts } ← paths.foldlM replayFile {}
    unless attempts.isEmpty do
      let counts := attempts.toList.map fun (ending, count) => s!"{count} {ending}"
      IO.println s!"attempts: {", ".intercalate counts}"
    IO.println s!"conversions: {agree} agree, {differ} differ, {unmodelled} not modelled"
    return if differ > 0 then 1 else if unmodelled > 0 ∨ agree = 0 then 3 else 0
  catch error =>
    IO.eprintln s!"error: {error}"
    return 2
