// RUN: exits 1 pebble-opt %s --convert-arith-to-lvm 2>&1 | FileCheck %s --check-prefix=FLAG
// FLAG: similar argument exists: '--convert-arith-to-llvm'

// RUN: exits 1 pebble-opt %s -p 'builtin.module(canonicalise)' 2>&1 | FileCheck %s --check-prefix=PASS
// PASS: unknown pass 'canonicalise'; did you mean 'canonicalize'?

// RUN: exits 1 pebble-opt %s --convert-to-llvm=filter-dialect=arith 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: did you mean 'filter-dialects'?

// RUN: exits 1 pebble-opt %s --convert-to-llvm=filter-dialects=arth 2>&1 | FileCheck %s --check-prefix=DIALECT
// DIALECT: did you mean 'arith'?

// RUN: exits 1 pebble-opt %s -p 'builtin.module(func.fun(cse))' 2>&1 | FileCheck %s --check-prefix=ANCHOR
// ANCHOR: did you mean 'func.func'?

// RUN: exits 1 pebble-opt %s -p cse 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: 'builtin.module(cse)'

// RUN: exits 1 pebble-opt %s --convert-arith-to-llvm=index-bitwidth=wide 2>&1 | FileCheck %s --check-prefix=NUMBER
// NUMBER: takes a number from 0 to 64, not 'wide'

// RUN: exits 1 pebble-opt %t 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: cannot read '{{.*}}': No such file
