// An unregistered name may be marked if the input has it.
// RUN: pebble-opt %s --allow-unregistered-dialect --convert="mode=full legal=toy" | FileCheck %s
// CHECK: "toy.print"
// RUN: not pebble-opt %s --allow-unregistered-dialect --convert="illegal=toy.print" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ILLEGAL
// ILLEGAL: failed to legalize operation 'toy.print'
// RUN: not pebble-opt %s --allow-unregistered-dialect --convert="legal=toy.prin" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TYPO
// TYPO: did you mean 'toy.print'?

"toy.print"() : () -> ()
