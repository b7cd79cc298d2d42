// Syntax that a trace must not lose, and names that it could give twice.
llvm.mlir.global private constant @greeting("a string that a global keeps") {addr_space = 0 : i32}
memref.global "private" constant @table : memref<64xi32> = dense<[1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009, 1010, 1011, 1012, 1013, 1014, 1015, 1016, 1017, 1018, 1019, 1020, 1021, 1022, 1023, 1024, 1025, 1026, 1027, 1028, 1029, 1030, 1031, 1032, 1033, 1034, 1035, 1036, 1037, 1038, 1039, 1040, 1041, 1042, 1043, 1044, 1045, 1046, 1047, 1048, 1049, 1050, 1051, 1052, 1053, 1054, 1055, 1056, 1057, 1058, 1059, 1060, 1061, 1062, 1063]>

func.func @loops(%n: index loc("a.pbl":1:1), %c: i1) -> i64 {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %s = arith.index_cast %n : index to i64 loc("a.pbl":2:5)
  %s.1 = arith.muli %s, %s : i64
  %low, %high = arith.mulsi_extended %s, %s.1 : i64
  scf.for %i = %0 to %n step %1 {
    pebble.print %low : i64
  }
  %pair:2 = scf.if %c -> (i64, i64) {
    %t = arith.constant 3 : i64
    scf.yield %t, %high : i64, i64
  } else {
    %t = arith.constant 4 : i64
    scf.yield %t, %s : i64, i64
  }
  cf.cond_br %c, ^bb2, ^bb1
^bb1:
  cf.br ^exit(%pair#0 : i64)
^bb2:
  pebble.print %s : i64
  cf.br ^exit(%pair#1 : i64)
^exit(%result: i64):
  return %result : i64
}
