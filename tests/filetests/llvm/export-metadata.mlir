// RUN: pebble-opt %s --emit=llvm | FileCheck %s
// RUN: pebble-opt %s | pebble-opt | FileCheck %s --check-prefix=TEXT
// RUN: pebble-opt %s --emit=llvm | opt-22 -passes=verify -disable-output

// Aliases and distinct attributes are numbered as they are written, and fields get their order.
// TEXT: #access_group = #llvm.access_group<id = distinct[0]<>>
// TEXT: #alias_scope_domain = #llvm.alias_scope_domain<id = distinct[1]<>, description = "arguments">
// TEXT: #alias_scope = #llvm.alias_scope<id = distinct[2]<>, domain = #alias_scope_domain>
// TEXT: #loop_annotation = #llvm.loop_annotation<vectorize = #loop_vectorize, unroll = #loop_unroll, parallelAccesses = #access_group>
#domain = #llvm.alias_scope_domain<id = distinct[9]<>, description = "arguments">
#from = #llvm.alias_scope<domain = #domain, id = distinct[8]<>>
#to = #llvm.alias_scope<id = "to", domain = #domain>
#group = #llvm.access_group<id = distinct[7]<>>
#int = #llvm.tbaa_type_desc<id = "int", members = {<#llvm.tbaa_root<id = "types">, 0>}>
#pair = #llvm.tbaa_type_desc<id = "pair", members = {<#int, 0>, <#int, 4>}>
#second = #llvm.tbaa_tag<base_type = #pair, access_type = #int, offset = 4>
#nowhere = #llvm.tbaa_tag<base_type = #pair, access_type = #int, offset = 2>
#hints = #llvm.loop_annotation<parallelAccesses = #group, unroll = <count = 4 : i32>, vectorize = <disable = true>>

// CHECK: define void @copy({{.*}}) !prof [[ENTRIES:![0-9]+]] {
llvm.func @copy(%p: !llvm.ptr, %q: !llvm.ptr, %n: i32) attributes {function_entry_count = 12} {
  // CHECK: call void @llvm.experimental.noalias.scope.decl(metadata [[FROM:![0-9]+]])
  llvm.intr.experimental.noalias.scope.decl #from
  llvm.br ^loop
^loop:
  // CHECK: load i32, ptr %v0, !llvm.access.group [[GROUP:![0-9]+]], !alias.scope [[FROM]], !noalias [[TO:![0-9]+]], !tbaa [[TAG:![0-9]+]]
  %x = llvm.load %p {access_groups = [#group], alias_scopes = [#from], noalias_scopes = [#to], tbaa = [#second]} : !llvm.ptr -> i32
  // A tag that LLVM would refuse is left out.
  // CHECK: store i32 %v3, ptr %v1, !nontemporal !{{[0-9]+$}}
  llvm.store %x, %q {nontemporal, tbaa = [#nowhere]} : i32, !llvm.ptr
  %more = llvm.icmp "ult" %x, %n : i32
  // CHECK: br i1 %v4, label %bb1, label %bb2, !llvm.loop [[LOOP:![0-9]+]], !prof [[LIKELY:![0-9]+]]
  llvm.cond_br %more weights([99, 1]), ^loop, ^after {loop_annotation = #hints}
^after:
  // The weight of a case that repeats a value goes with that case.
  // CHECK: ], !prof [[CASES:![0-9]+]]
  llvm.switch %x : i32, ^end [1: ^end, 1: ^loop, 2: ^end] {branch_weights = array<i32: 10, 20, 30, 40>}
^end:
  llvm.return
}

// CHECK: [[ENTRIES]] = !{!"function_entry_count", i64 12}
// CHECK: [[DOMAIN:![0-9]+]] = distinct !{!{{[0-9]+}}, !"arguments"}
// CHECK: [[GROUP]] = distinct !{}
// CHECK: = !{!"to", [[DOMAIN]]}
// CHECK: [[INT:![0-9]+]] = !{!"int", !{{[0-9]+}}, i64 0}
// CHECK: [[PAIR:![0-9]+]] = !{!"pair", [[INT]], i64 0, [[INT]], i64 4}
// CHECK: [[TAG]] = !{[[PAIR]], [[INT]], i64 4}
// CHECK: [[A:![0-9]+]] = !{!"llvm.loop.vectorize.enable", i1 false}
// CHECK: [[B:![0-9]+]] = !{!"llvm.loop.unroll.count", i32 4}
// CHECK: [[C:![0-9]+]] = !{!"llvm.loop.parallel_accesses", [[GROUP]]}
// CHECK: [[LOOP]] = distinct !{[[LOOP]], [[A]], [[B]], [[C]]}
// CHECK: [[LIKELY]] = !{!"branch_weights", i32 99, i32 1}
// CHECK: [[CASES]] = !{!"branch_weights", i32 10, i32 20, i32 40}
