// Complex multiplication and division in f16, through f32.
_Complex float __mulsc3(float, float, float, float), __divsc3(float, float, float, float);

_Complex _Float16 __mulhc3(_Float16 a, _Float16 b, _Float16 c, _Float16 d) {
  return __mulsc3(a, b, c, d);
}

_Complex _Float16 __divhc3(_Float16 a, _Float16 b, _Float16 c, _Float16 d) {
  return __divsc3(a, b, c, d);
}
