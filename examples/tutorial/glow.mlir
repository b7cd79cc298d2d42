func.func @glow(%a: !pixel.level, %b: !pixel.level) -> !pixel.level {
  %mean = pixel.blend %a, %b
  %r = pixel.brighten %a by %mean
  return %r : !pixel.level
}
