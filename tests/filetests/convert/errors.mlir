// RUN: not pebble-opt %s --convert=legal=arith.adi 2>&1 | FileCheck %s --check-prefix=OP
// OP: unknown op 'arith.adi'; did you mean 'arith.addi'?
// RUN: not pebble-opt %s --convert=illegal=lvm 2>&1 | FileCheck %s --check-prefix=DIALECT
// DIALECT: unknown dialect 'lvm'; did you mean 'llvm'?
// RUN: not pebble-opt %s --convert=recursive=sparse 2>&1 | FileCheck %s --check-prefix=FOREIGN
// FOREIGN: unknown dialect 'sparse'; the dialects are builtin,
// RUN: not pebble-opt %s --convert=mode=ful 2>&1 | FileCheck %s --check-prefix=MODE
// MODE: unknown mode 'ful'; did you mean 'full'?
// RUN: not pebble-opt %s --convert=patterns=arith-to-lvm 2>&1 | FileCheck %s --check-prefix=SET
// SET: 'arith-to-lvm'; did you mean 'arith-to-llvm'?
// RUN: not pebble-opt %s --convert=benefit=mine:2 2>&1 | FileCheck %s --check-prefix=CHOSEN
// RUN: not pebble-opt %s --convert=without=mine 2>&1 | FileCheck %s --check-prefix=CHOSEN
// CHOSEN: unknown pattern 'mine'; it is not among this conversion's patterns
// RUN: not pebble-opt %s --convert=benefit=mine:-1 2>&1 | FileCheck %s --check-prefix=BENEFIT
// BENEFIT: the option 'benefit' takes PATTERN:NUMBER
// RUN: not pebble-opt %s --convert=dynamic=arith.addi 2>&1 | FileCheck %s --check-prefix=DYNAMIC
// DYNAMIC: the option 'dynamic' takes NAME:TYPE
// RUN: not pebble-opt %s --convert=dynamic=arith.addi:int 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: 'int' in the option 'dynamic' is not a type
// RUN: not pebble-opt %s --convert=rules=absent.rules 2>&1 | FileCheck %s --check-prefix=FILE
// FILE: error: rules=absent.rules: cannot read

func.func private @f()
