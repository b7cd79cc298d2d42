import Examples.Patterns
import Model.Driver

/-! # Small conversions, for the theorems that say what the others do not -/

namespace Pebble.Example

/-- A module with one function, whose body is block 2. Its operations are numbered from 2. -/
def function (body : List Op) : Module where
  ops := .mk <| { name := "builtin.module", regions := [[1]], block := 0 } ::
    { name := "func.func", regions := [[2]], block := 1 } :: body
  order := List.range (2 + body.length)

def result (id : Nat) : Value := ⟨.op id, 0⟩

def argument : Value := ⟨.block 2, 0⟩

/-- `return ~x * 8`, at `i8`. -/
def input : Module := function [
  { name := "pebble.not", attributes := [.number 8], operands := [argument], block := 2 },
  { name := "arith.constant", attributes := [.number 8, .number 8], block := 2 },
  { name := "arith.muli", attributes := [.number 8], operands := [result 2, result 3], block := 2 },
  { name := "func.return", operands := [result 4], block := 2 }]

def target : Target where
  marking name := if name = "pebble.not" ∨ name = "arith.muli" then .illegal else .legal

def lowering (mode : Mode) (target : Target) : Conversion :=
  { mode, target, patterns := [notToXor, mulToShift] }

/-- It takes `~x` for `x`. -/
def dropNot : Pattern where
  root := "pebble.not"
  run call := { edits := Replacement.edits ⟨[], [.operand 0]⟩ call call.adaptor }

def wrongLowering : Conversion := { mode := .full, target, patterns := [dropNot, mulToShift] }

theorem input_returns :
    input.runBlock meaning 1 {} 2 [some 5] = .only (.stop (.exit [some 208])) := by
  simp [Module.runBlock, Module.body, input, function, List.range_succ, Option.filter, runOps,
    result, argument, Env.read, Env.get, Env.set, Env.remember, meaning, action, unary, binary,
    arithmetic, leave]

theorem wrong_output_returns :
    (convert wrongLowering input).output.runBlock meaning 1 {} 2 [some 5] =
      .only (.stop (.exit [some 40])) := by
  have body : (convert wrongLowering input).output.body 2 = [
      (3, { name := "arith.constant", attributes := [.number 8, .number 8], block := 2 }),
      (6, { name := "arith.constant", attributes := [.number 8, .number 3], block := 2 }),
      (7, { name := "arith.shli", attributes := [.number 8],
            operands := [argument, result 6], block := 2 }),
      (5, { name := "func.return", operands := [result 7], block := 2 })] := by
    decide +kernel
  simp only [Module.runBlock, body]
  simp [runOps, result, argument, Env.read, Env.get, Env.set, Env.remember, meaning, action, binary,
    arithmetic, leave]

/-- A loop that prints its argument, inverts it, and branches back. -/
def loop : Module := function [
  { name := "pebble.print", operands := [argument], block := 2 },
  { name := "pebble.not", attributes := [.number 8], operands := [argument], block := 2 },
  { name := "cf.br", operands := [result 3], successors := [2], block := 2 }]

/-- A branch back defines the values of the loop anew, and is no undefined behavior. -/
theorem loop_prints : loop.runBlock meaning 2 {} 2 [some 5] =
    (printed [5]).bind fun _ => (printed [250]).bind fun _ => .only (.stop (.halt "cut off")) := by
  simp [Module.runBlock, Module.body, loop, function, List.range_succ, Option.filter, runOps,
    result, argument, Env.read, Env.get, Env.set, Env.remember, Op.targets, meaning, action, unary,
    arithmetic, branch, enter, print, strict, Behavior.bind_assoc]

/-- `t.a` is legal as long as the module has no `t.c`, and `t.b` becomes `t.c`. -/
def neighborly : Conversion where
  mode := .full
  target.marking | "t.a" => .dynamic | "t.b" => .illegal | _ => .legal
  target.condition _ d _ := d.ops.toList.all (·.name != "t.c")
  patterns := [{
    root := "t.b"
    run call := { edits := Replacement.edits ⟨[{ name := "t.c" }], []⟩ call [] } }]

def neighbors : Module := function [{ name := "t.a", block := 2 }, { name := "t.b", block := 2 }]

end Pebble.Example
