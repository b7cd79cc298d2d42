target datalayout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%node = type <{ i8, ptr }>
%hidden = type opaque

$shared = comdat any

@text = private unnamed_addr constant [4 x i8] c"a\22\\\00", align 1
@table = dso_local global [2 x [2 x i16]] [[2 x i16] [i16 1, i16 2], [2 x i16] [i16 3, i16 3]], section "tables"
@list = internal global %node <{ i8 1, ptr getelementptr inbounds (i8, ptr @text, i64 2) }>, !type !12
@distance = hidden constant i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @list to i64)) to i32)
@shared = linkonce_odr thread_local global i32 0, comdat
@tentative = common global [3 x i8] zeroinitializer
@elsewhere = extern_weak global %hidden
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]
@second = weak alias i16, getelementptr (i16, ptr @table, i64 1)

declare noalias ptr @allocate(i64 allocalign) allocsize(0) allockind("alloc,zeroed") memory(inaccessiblemem: readwrite)

define internal fastcc void @start() #0 {
  ret void
}

define void @accesses(ptr noalias captures(address) initializes((0, 4)) writable %p, ptr byval(%node) align 8 captures(none) %q, i64 %n) {
entry:
  %local = alloca i32, i64 %n, align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %local) nounwind
  call void @llvm.experimental.noalias.scope.decl(metadata !5)
  %x = load i32, ptr %p, align 4, !range !0, !noundef !1, !tbaa !2, !alias.scope !5
  %far = load ptr, ptr %q, align 1, !nonnull !1, !align !11, !dereferenceable !11, !invariant.load !1
  store atomic volatile i32 %x, ptr %far syncscope("singlethread") release, align 4, !noalias !5
  %old = atomicrmw xor ptr %p, i32 1 seq_cst, align 4, !our.own !13
  %swap = cmpxchg weak ptr %p, i32 %old, i32 0 acq_rel monotonic, align 4
  fence acquire
  tail call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr %far, i64 %n, i1 false)
  call void asm sideeffect "nop", "=*m"(ptr elementtype(i32) %p) nounwind
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %j, %loop ]
  %at = getelementptr inbounds nuw [2 x %node], ptr %p, i64 %i, i64 4294967296, i32 1
  store ptr @second, ptr %at, align 1, !llvm.access.group !10
  %j = add i64 %i, 1
  %more = icmp ne i64 %j, %n
  br i1 %more, label %loop, label %done, !llvm.loop !8
done:
  ret void
}

attributes #0 = { mustprogress nounwind memory(read, argmem: none) alignstack=16 "target-features"="+sse,-avx" "no-nans-fp-math"="true" }

!llvm.module.flags = !{!14}
!our.list = !{!11}

!0 = !{i32 0, i32 2, i32 5, i32 9}
!1 = !{}
!2 = !{!3, !3, i64 0}
!3 = !{!"int", !4, i64 0}
!4 = !{!"root"}
!5 = !{!6}
!6 = distinct !{!6, !7}
!7 = distinct !{!7, !"domain"}
!8 = distinct !{!8, !9, !{!"llvm.loop.unroll.count", i32 4}, !{!"llvm.loop.parallel_accesses", !10}}
!9 = !{!"llvm.loop.mustprogress"}
!10 = distinct !{}
!11 = !{i64 8}
!12 = !{i64 0, !"kind"}
!13 = distinct !{!13, null, ptr @start, !11}
!14 = !{i32 1, !"wchar_size", i32 4}
