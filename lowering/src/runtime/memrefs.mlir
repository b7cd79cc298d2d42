// The function of MLIR's runner that a `memref.copy` with strides calls.

llvm.func @memrefCopy(%bytes: i64, %source: !llvm.ptr, %target: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %rank = llvm.load %source : !llvm.ptr -> i64
  %source_field = llvm.getelementptr %source[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %target_field = llvm.getelementptr %target[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %from = llvm.load %source_field : !llvm.ptr -> !llvm.ptr
  %to = llvm.load %target_field : !llvm.ptr -> !llvm.ptr
  %from_head = llvm.load %from : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64)>
  %to_head = llvm.load %to : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64)>
  %from_base = llvm.extractvalue %from_head[1] : !llvm.struct<(ptr, ptr, i64)>
  %to_base = llvm.extractvalue %to_head[1] : !llvm.struct<(ptr, ptr, i64)>
  %from_offset = llvm.extractvalue %from_head[2] : !llvm.struct<(ptr, ptr, i64)>
  %to_offset = llvm.extractvalue %to_head[2] : !llvm.struct<(ptr, ptr, i64)>
  %sizes = llvm.getelementptr %from[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %to_sizes = llvm.getelementptr %to[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %from_strides = llvm.getelementptr %sizes[%rank] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %to_strides = llvm.getelementptr %to_sizes[%rank] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.br ^dimension(%zero, %zero, %rank, %from_offset, %to_offset : i64, i64, i64, i64, i64)

// Splits the row-major index of an element into subscripts, from the last dimension to the first.
^dimension(%number: i64, %rest: i64, %left: i64, %from_place: i64, %to_place: i64):
  %is_split = llvm.icmp "eq" %left, %zero : i64
  llvm.cond_br %is_split, ^split, ^size
^size:
  %at = llvm.sub %left, %one : i64
  %size_field = llvm.getelementptr %sizes[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %size = llvm.load %size_field : !llvm.ptr -> i64
  %is_empty = llvm.icmp "eq" %size, %zero : i64
  llvm.cond_br %is_empty, ^done, ^subscript
^subscript:
  %subscript = llvm.urem %rest, %size : i64
  %outer = llvm.udiv %rest, %size : i64
  %from_stride_field = llvm.getelementptr %from_strides[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %to_stride_field = llvm.getelementptr %to_strides[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %from_stride = llvm.load %from_stride_field : !llvm.ptr -> i64
  %to_stride = llvm.load %to_stride_field : !llvm.ptr -> i64
  %from_step = llvm.mul %subscript, %from_stride : i64
  %to_step = llvm.mul %subscript, %to_stride : i64
  %from_next = llvm.add %from_place, %from_step : i64
  %to_next = llvm.add %to_place, %to_step : i64
  llvm.br ^dimension(%number, %outer, %at, %from_next, %to_next : i64, i64, i64, i64, i64)

// The rest is non-zero only if the index is past the last element.
^split:
  %is_element = llvm.icmp "eq" %rest, %zero : i64
  llvm.cond_br %is_element, ^copy, ^done
^copy:
  %from_byte = llvm.mul %from_place, %bytes : i64
  %to_byte = llvm.mul %to_place, %bytes : i64
  %from_element = llvm.getelementptr %from_base[%from_byte] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %to_element = llvm.getelementptr %to_base[%to_byte] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  "llvm.intr.memcpy"(%to_element, %from_element, %bytes) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %next = llvm.add %number, %one : i64
  llvm.br ^dimension(%next, %next, %rank, %from_offset, %to_offset : i64, i64, i64, i64, i64)
^done:
  llvm.return
}
