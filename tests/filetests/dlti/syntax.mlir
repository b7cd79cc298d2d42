// RUN: pebble-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: dlti.dl_spec = #dlti.dl_spec<index = 32 : i64, "dlti.endianness" = "big", "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<16, function_dependent = true>>
// CHECK-SAME: dlti.map = #dlti.map<i8 = #dlti.map<>>
// CHECK-SAME: #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cache" = 4096 : ui32>>
// CHECK-SAME: my.entry = #dlti.dl_entry<"key", [i1]>
module attributes {
  dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32>, "dlti.endianness" = "big",
    "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<16, function_dependent = true>>,
  dlti.map = #dlti.map<i8 = #dlti.map<>>,
  dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cache" = 4096 : ui32>>,
  my.entry = #dlti.dl_entry<"key", [i1]>
} {}

// -----
// expected-error@+1 {{the key index is repeated}}
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32, index = 16>} {}

// -----
// expected-error@+1 {{expected a type or a quoted string}}
module attributes {dlti.map = #dlti.map<1 = 2>} {}

// -----
// expected-error@+1 {{attribute 'dlti.dl_spec' must be a #dlti.dl_spec}}
module attributes {dlti.dl_spec = 1} {}

// -----
// expected-error@+1 {{has an entry for "dlti.endianness" that must be "big" or "little"}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}

// -----
// expected-error@+1 {{has an entry for i32 that must be a dense i64 vector}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = dense<[64, 32]> : vector<2xi64>>} {}

// -----
// expected-error@+1 {{has an entry for !llvm.ptr that must be a dense i64 vector}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<2xi64>>} {}
