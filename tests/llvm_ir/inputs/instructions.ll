%pair = type { i32, [2 x i16] }

declare void @use(...)
declare i32 @other(i32)

define i32 @integers(i32 %a, i32, <2 x i8> %v) {
  %2 = add nuw nsw i32 %a, %0
  sdiv exact i32 %2, -3
  %or = or disjoint i32 %3, u0x10
  %low = trunc nuw i32 %or to i8
  %wide = zext nneg i8 %low to i200
  %big = mul i200 %wide, 1000000000000000000000000000000000000000000000000007
  %less = icmp samesign ult <2 x i8> %v, <i8 1, i8 poison>
  %pick = select <2 x i1> %less, <2 x i8> %v, <2 x i8> splat (i8 7)
  %mixed = shufflevector <2 x i8> %pick, <2 x i8> poison, <3 x i32> <i32 1, i32 poison, i32 0>
  %lane = extractelement <3 x i8> %mixed, i64 2
  %still = freeze i8 %lane
  %count = call range(i8 0, 9) i8 @llvm.ctlz.i8(i8 noundef %still, i1 true)
  %both = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %count, i8 3)
  %flag = extractvalue { i8, i1 } %both, 1
  %filled = insertvalue %pair { i32 1, [2 x i16] undef }, i16 4, 1, 0
  %scaled = call i8 @llvm.smul.fix.i8(i8 %count, i8 %low, i32 2)
  call void (...) @use(i200 %big, i1 %flag, %pair %filled, i8 %scaled) [ "deopt"(i32 %a) ]
  %mismatch = call i32 @other(i64 1) noreturn cold "key"="value"
  ret i32 %mismatch
}

define nofpclass(nan inf) double @floats(half %h, float nofpclass(nzero) %x, i1 %c) {
entry:
  %f = fpext nnan half %h to float
  %q = fdiv arcp nsz float %f, 0x36A0000000000000, !fpmath !0
  %root = call afn float @llvm.sqrt.f32(float %q)
  %c2 = fcmp ninf true float %root, 1.5
  call void (...) @use(half 0xH7E01, bfloat 1.0, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000)
  br i1 %c2, label %"the end", label %again, !prof !1
again:
  %sum = phi float [ %x, %entry ], [ %next, %again ], [ %next, %again ]
  %next = fadd reassoc float %sum, 0x7FF4000000000000
  %n = fptosi float %next to i8
  switch i8 %n, label %"the end" [
    i8 0, label %again
    i8 -1, label %again
  ]
"the end":
  %last = phi nnan float [ %root, %entry ], [ %next, %again ]
  %d = fpext float %last to double
  ret double %d
}

!0 = !{float 2.5}
!1 = !{!"branch_weights", i32 1, i32 2000}
