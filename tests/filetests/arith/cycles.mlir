// RUN: pebble-opt %s --canonicalize 2>&1 | FileCheck %s
// RUN: pebble-opt %s --convert-arith-to-llvm | FileCheck %s

// The body of a module is a graph, so an operation may use its own result. Rewriting must end.

%one = arith.constant 1 : i8
%true = arith.constant true
%sum = arith.addi %sum, %one : i8
%ping = arith.addi %pong, %one : i8
%pong = arith.subi %one, %ping : i8
%not = arith.xori %not, %true : i1
%yin = arith.xori %yang, %true : i1
%yang = arith.xori %yin, %true : i1
%first = arith.select %not, %sum, %ping : i8
%second = arith.select %yin, %second, %first : i8
%bits = arith.bitcast %float : f16 to i16
%float = arith.bitcast %bits : i16 to f16
%negated = arith.negf %negated : f16
%square = arith.mulf %negated, %negated : f16
// CHECK-NOT: warning
// CHECK: call @keep
func.call @keep(%second, %float, %square) : (i8, f16, f16) -> ()
func.func private @keep(i8, f16, f16)
