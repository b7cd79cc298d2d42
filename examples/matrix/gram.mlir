func.func private @gram(%a: tensor<?x?xi64>) -> tensor<?x?xi64> {
  %t = mat.transpose %a : (tensor<?x?xi64>) -> tensor<?x?xi64>
  %g = mat.mul %t, %a : (tensor<?x?xi64>, tensor<?x?xi64>) -> tensor<?x?xi64>
  return %g : tensor<?x?xi64>
}

func.func @show(%x: i64, %y: i64) {
  %one = arith.constant 1 : i64
  %a = mat.of %x, %one, %y, %x, %one, %y : tensor<3x2xi64>
  %any = mat.cast %a : (tensor<3x2xi64>) -> tensor<?x?xi64>
  %g = func.call @gram(%any) : (tensor<?x?xi64>) -> tensor<?x?xi64>
  mat.print %g : tensor<?x?xi64>
  return
}
