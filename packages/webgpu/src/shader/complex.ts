/** The steps of elementwise formulas on complex numbers. One whose result is real has it as the real part. */
export const COMPLEX_FUNCTIONS = /* wgsl */ `
fn vec2f_add(a: vec2f, b: vec2f) -> vec2f { return a + b; }
fn vec2f_sub(a: vec2f, b: vec2f) -> vec2f { return a - b; }
fn vec2f_mul(a: vec2f, b: vec2f) -> vec2f { return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
fn vec2f_neg(z: vec2f) -> vec2f { return vec2f(f32_neg(z.x), f32_neg(z.y)); }
fn vec2f_conj(z: vec2f) -> vec2f { return vec2f(z.x, f32_neg(z.y)); }
fn vec2f_complex(real: vec2f, imaginary: vec2f) -> vec2f { return vec2f(real.x, imaginary.x); }
fn vec2f_imag(z: vec2f) -> vec2f { return vec2f(z.y, 0); }
fn vec2f_angle(z: vec2f) -> vec2f { return vec2f(f32_atan2(z.y, z.x), 0); }
// By the ratio of the parts, whose square cannot overflow.
fn vec2f_abs(z: vec2f) -> vec2f {
  let sizes = vec2u(magnitude_of(z.x), magnitude_of(z.y));
  let larger = float_of(max(sizes.x, sizes.y));
  let ratio = float_of(min(sizes.x, sizes.y)) / larger;
  let size = either(all(sizes == vec2u()), 0, larger * sqrt(1 + ratio * ratio));
  return vec2f(either(any(sizes == vec2u(0x7f800000)), infinity(), size), 0);
}
`;
