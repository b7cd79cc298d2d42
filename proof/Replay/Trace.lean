import Lean.Data.Json
import Model.Driver

/-!
# The trace of `pebble-opt --trace=replay`

`conversion/src/trace/replay/document.rs` declares the same types.
-/

namespace Pebble
open Lean

deriving instance FromJson for Owner, Value, Attr, Op, Edit, Script
deriving instance FromJson for Marking, Legality, Mode, Refusal, Step

structure PatternEntry where
  name : String
  root : String
  benefit : Nat
  recursive : Bool
  generates : List String
  deriving FromJson

structure Kind where
  marking : Marking
  recursive : Bool
  deriving FromJson

structure Record where
  /-- What the Rust driver did. The model must reach it by itself. -/
  step : Step
  /-- Of the operations that the step is about, those that meet the target's condition. -/
  accepted : List Nat
  script : Option Script
  deriving FromJson

structure Recording where
  mode : Mode
  folding : Bool
  pruning : Bool
  patterns : List PatternEntry
  kinds : Std.TreeMap String Kind
  input : Array Op
  arguments : List (Nat × List String)
  records : Array Record
  /-- Each operation with its number, and the places of the casts among its operands. -/
  output : List (Nat × Op × List Nat)
  /-- What the conversion did that the model has no word for. The records stop there. -/
  unmodelled : Option String
  deriving FromJson

/-- What the pattern or fold did that is tried at `clock`. Its script comes with the next step. -/
def Recording.script (r : Recording) (clock : Nat) : Script :=
  (r.records[clock + 1]?.bind (·.script)).getD {}

/-- The conversion whose patterns, folds and conditions answer as the recorded ones did. Nothing
else of the recorded steps reaches the model. -/
def Recording.conversion (r : Recording) : Conversion where
  mode := r.mode
  pruning := r.pruning
  target.marking name := ((r.kinds.get? name).map (·.marking)).getD .unmarked
  target.recursive name := (r.kinds.get? name).any (·.recursive)
  target.condition clock _ id := r.records[clock]?.any (id ∈ ·.accepted)
  patterns := r.patterns.map fun { root, benefit, recursive, generates, .. } =>
    { root, benefit, recursive, generates, run := fun call => r.script call.clock }
  fold call :=
    let folded := r.folding && r.records[call.clock]?.any (·.step == .trying none)
    if folded then some (r.script call.clock) else none

def Recording.module (r : Recording) : Module :=
  { ops := r.input, order := List.range r.input.size, arguments := r.arguments }

def parseTrace (text : String) : Except String (Array Recording) := do
  let json ← Json.parse (text.dropPrefix "\uFEFF").toString
  unless (json.getObjValAs? String "format").toOption == some "pebble-replay" do
    throw "it is not a trace of `pebble-opt --trace=replay`"
  let version ← json.getObjValAs? Nat "version"
  unless version == 1 do throw s!"it has version {version}, and only version 1 is known"
  let recordings ← json.getObjValAs? (Array Recording) "conversions"
  for r in recordings, number in [1:recordings.size + 1] do
    unless (r.input.toList.flatMap (·.regions.flatten)).Nodup do
      throw s!"the input of conversion {number} has a block that is in two regions"
  return recordings

end Pebble
