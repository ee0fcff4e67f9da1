/** Arithmetic on integers: the steps `i32_STEP`, and for int64, which WGSL lacks, `vec2u_STEP`. */
export const INTEGER_FUNCTIONS = /* wgsl */ `
fn i32_add(a: i32, b: i32) -> i32 { return a + b; }
fn i32_sub(a: i32, b: i32) -> i32 { return a - b; }
fn i32_mul(a: i32, b: i32) -> i32 { return a * b; }
fn i32_div(a: i32, b: i32) -> i32 { return a / b; }
// Not %, which some drivers get wrong for negative numbers.
fn i32_mod(a: i32, b: i32) -> i32 { return a - a / b * b; }
fn i32_floorDiv(a: i32, b: i32) -> i32 { return a / b - i32(i32_mod(a, b) != 0 && (a ^ b) < 0); }
fn i32_floorMod(a: i32, b: i32) -> i32 { return a - i32_floorDiv(a, b) * b; }
fn i32_neg(x: i32) -> i32 { return -x; }
fn i32_abs(x: i32) -> i32 { return abs(x); }
fn i32_min(a: i32, b: i32) -> i32 { return min(a, b); }
fn i32_max(a: i32, b: i32) -> i32 { return max(a, b); }
fn i32_equal(a: i32, b: i32) -> i32 { return i32(a == b); }
fn i32_notEqual(a: i32, b: i32) -> i32 { return i32(a != b); }
fn i32_less(a: i32, b: i32) -> i32 { return i32(a < b); }
fn i32_lessEqual(a: i32, b: i32) -> i32 { return i32(a <= b); }
fn i32_select(test: i32, a: i32, b: i32) -> i32 { return select(b, a, test != 0); }
fn i32_and(a: i32, b: i32) -> i32 { return a & b; }
fn i32_or(a: i32, b: i32) -> i32 { return a | b; }
fn i32_xor(a: i32, b: i32) -> i32 { return a ^ b; }
fn i32_shiftLeft(a: i32, b: i32) -> i32 { return a << u32(b); }
fn i32_shiftRight(a: i32, b: i32) -> i32 { return a >> u32(b); }
fn i32_countBits(x: i32, bits: i32) -> i32 { return countOneBits(x << u32(32 - bits)); }
fn i32_pow(x: i32, power: i32) -> i32 {
  var result = 1;
  var factor = x;
  for (var left = u32(power); left > 0; left >>= 1) {
    result *= select(1, factor, left % 2 == 1);
    factor *= factor;
  }
  return result;
}

fn high_product(a: u32, b: u32) -> u32 {
  let first = (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16);
  let second = (a & 0xffff) * (b >> 16) + (first & 0xffff);
  return (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
}
fn is_long_below(a: vec2u, b: vec2u) -> bool { return i32(a.y) < i32(b.y) || (a.y == b.y && a.x < b.x); }
fn long_of_truth(test: bool) -> vec2u { return vec2u(u32(test), 0); }
fn vec2u_add(a: vec2u, b: vec2u) -> vec2u { return a + b + vec2u(0, u32(a.x + b.x < a.x)); }
fn vec2u_sub(a: vec2u, b: vec2u) -> vec2u { return a - b - vec2u(0, u32(a.x < b.x)); }
fn vec2u_mul(a: vec2u, b: vec2u) -> vec2u {
  return vec2u(a.x * b.x, high_product(a.x, b.x) + a.x * b.y + a.y * b.x);
}
fn vec2u_neg(x: vec2u) -> vec2u { return vec2u_sub(vec2u(), x); }
fn vec2u_abs(x: vec2u) -> vec2u { return select(x, vec2u_neg(x), i32(x.y) < 0); }
fn vec2u_min(a: vec2u, b: vec2u) -> vec2u { return select(a, b, is_long_below(b, a)); }
fn vec2u_max(a: vec2u, b: vec2u) -> vec2u { return select(a, b, is_long_below(a, b)); }
fn vec2u_equal(a: vec2u, b: vec2u) -> vec2u { return long_of_truth(all(a == b)); }
fn vec2u_notEqual(a: vec2u, b: vec2u) -> vec2u { return long_of_truth(any(a != b)); }
fn vec2u_less(a: vec2u, b: vec2u) -> vec2u { return long_of_truth(is_long_below(a, b)); }
fn vec2u_lessEqual(a: vec2u, b: vec2u) -> vec2u { return long_of_truth(!is_long_below(b, a)); }
fn vec2u_select(test: vec2u, a: vec2u, b: vec2u) -> vec2u { return select(b, a, any(test != vec2u())); }
fn vec2u_and(a: vec2u, b: vec2u) -> vec2u { return a & b; }
fn vec2u_or(a: vec2u, b: vec2u) -> vec2u { return a | b; }
fn vec2u_xor(a: vec2u, b: vec2u) -> vec2u { return a ^ b; }

fn long_of_int(x: i32) -> vec2u { return vec2u(u32(x), u32(x >> 31)); }
// As on x86, what is out of range gives the lowest number.
fn int_of_float(x: f32) -> i32 { return select(i32(-0x80000000), i32(x), magnitude_of(x) < 0x4f000000); }
fn long_of_float(x: f32) -> vec2u {
  if (magnitude_of(x) >= 0x5f000000) { return vec2u(0, 0x80000000); }
  let high = floor(abs(x) * 0x1p-32);
  let size = vec2u(u32(abs(x) - high * 0x1p32), u32(high));
  return select(size, vec2u_neg(size), is_negative(x));
}
// The bits that do not fit in a word leave a mark in its last, so that it is rounded once.
fn float_of_long(x: vec2u) -> f32 {
  let size = vec2u_abs(x);
  var result = f32(size.x);
  if (size.y != 0) {
    let room = countLeadingZeros(size.y);
    let top = (size.y << room) | ((size.x >> 1) >> (31 - room)) | u32((size.x << room) != 0);
    result = times_power_of_two(f32(top), i32(32 - room));
  }
  return either(i32(x.y) < 0, -result, result);
}
// Sizes and places are never negative, and unsigned division is the cheaper.
fn over(a: i32, b: i32) -> i32 { return i32(u32(a) / u32(b)); }
fn within(a: i32, b: i32) -> i32 { return i32(u32(a) % u32(b)); }
fn is_inside(place: i32, size: i32) -> bool { return u32(place) < u32(size); }
`;
