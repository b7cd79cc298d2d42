define i8 @src(i8 noundef %value) {
  %r = call i8 @llvm.abs.i8(i8 %value, i1 false)
  ret i8 %r
}

define i8 @tgt(i8 noundef %value) {
  %r = call i8 @llvm.abs.i8(i8 %value, i1 true)
  ret i8 %r
}
