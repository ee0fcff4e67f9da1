/**
 * Arithmetic on floats. A step of an elementwise formula is the function `f32_STEP`. WGSL lets a
 * driver assume that no NaN or infinity occurs, so these look for them in the bits.
 */
export const FLOAT_FUNCTIONS = /* wgsl */ `
fn magnitude_of(x: f32) -> u32 { return bitcast<u32>(x) & 0x7fffffff; }
fn is_nan(x: f32) -> bool { return magnitude_of(x) > 0x7f800000; }
fn is_finite(x: f32) -> bool { return magnitude_of(x) < 0x7f800000; }
fn is_negative(x: f32) -> bool { return bitcast<i32>(x) < 0; }
// Through a parameter, since a constant that is not finite is a compile error.
fn float_of(bits: u32) -> f32 { return bitcast<f32>(bits); }
fn infinity() -> f32 { return float_of(0x7f800000); }
fn not_a_number() -> f32 { return float_of(0x7fc00000); }
fn with_sign_of(x: f32, other: f32) -> f32 {
  return float_of(magnitude_of(x) | (bitcast<u32>(other) & 0x80000000));
}
// Chooses between bits, which no driver takes for a minimum or a maximum.
fn either(test: bool, a: f32, b: f32) -> f32 {
  return float_of(select(bitcast<u32>(b), bitcast<u32>(a), test));
}
fn are_ordered(a: f32, b: f32) -> bool { return !is_nan(a) && !is_nan(b); }
fn is_below(a: f32, b: f32) -> bool { return are_ordered(a, b) && a < b; }

fn f32_add(a: f32, b: f32) -> f32 { return a + b; }
fn f32_sub(a: f32, b: f32) -> f32 { return a - b; }
fn f32_mul(a: f32, b: f32) -> f32 { return a * b; }
fn f32_div(a: f32, b: f32) -> f32 { return a / b; }
fn f32_square(x: f32) -> f32 { return x * x; }
fn f32_sqrt(x: f32) -> f32 { return either(is_below(x, 0), not_a_number(), sqrt(x)); }
fn f32_neg(x: f32) -> f32 { return float_of(bitcast<u32>(x) ^ 0x80000000); }
fn f32_abs(x: f32) -> f32 { return float_of(magnitude_of(x)); }
fn f32_floor(x: f32) -> f32 { return with_sign_of(floor(x), x); }
fn f32_ceil(x: f32) -> f32 { return with_sign_of(ceil(x), x); }
fn f32_trunc(x: f32) -> f32 { return with_sign_of(trunc(x), x); }
fn f32_round(x: f32) -> f32 { return with_sign_of(round(x), x); }
fn f32_min(a: f32, b: f32) -> f32 { return either(is_nan(b) || is_below(b, a), b, a); }
fn f32_max(a: f32, b: f32) -> f32 { return either(is_nan(b) || is_below(a, b), b, a); }
// Its zero is one that no driver can know, or a product with it would become a choice, and lose a NaN.
fn truth_of(test: bool) -> f32 { return either(test, 1, float_of(u32(p.groups) >> 31)); }
fn f32_equal(a: f32, b: f32) -> f32 { return truth_of(are_ordered(a, b) && a == b); }
fn f32_notEqual(a: f32, b: f32) -> f32 { return truth_of(!are_ordered(a, b) || a != b); }
fn f32_less(a: f32, b: f32) -> f32 { return truth_of(is_below(a, b)); }
fn f32_lessEqual(a: f32, b: f32) -> f32 { return truth_of(are_ordered(a, b) && a <= b); }
fn f32_select(test: f32, a: f32, b: f32) -> f32 { return either(magnitude_of(test) != 0, a, b); }
fn f32_clamp(x: f32, low: f32, high: f32) -> f32 {
  let capped = either(is_below(high, x), high, x);
  return either(is_below(capped, low), low, capped);
}
fn f32_relu(x: f32) -> f32 { return either(is_nan(x) || is_below(0, x), x, 0); }
fn f32_leaky(x: f32, y: f32, slope: f32) -> f32 { return either(is_below(0, x), y, y * slope); }
fn f32_hardSwish(x: f32) -> f32 { return x * f32_clamp(x + 3, 0, 6) * (1.0 / 6); }
// Its lowering looks for the fault.
fn f32_checkFinite(x: f32) -> f32 { return x; }

// A GPU's quotient may be a little off, which would move one that is whole to the number below.
fn whole_quotient(a: f32, b: f32) -> f32 {
  let nearest = round(a / b);
  return either(is_finite(nearest) && nearest != 0 && nearest * b == a, nearest, a / b);
}
// Long division of the mantissas, which is exact.
fn f32_mod(a: f32, b: f32) -> f32 {
  if (!is_finite(a) || is_nan(b) || magnitude_of(b) < 0x800000) { return not_a_number(); }
  if (magnitude_of(a) < magnitude_of(b)) { return a; }
  let divisor = (magnitude_of(b) & 0x7fffff) | 0x800000;
  var rest = ((magnitude_of(a) & 0x7fffff) | 0x800000) % divisor;
  for (var left = (magnitude_of(a) >> 23) - (magnitude_of(b) >> 23); left > 0; left -= min(left, 8)) {
    rest = (rest << min(left, 8)) % divisor;
  }
  return with_sign_of(times_power_of_two(f32(rest), i32(magnitude_of(b) >> 23) - 150), a);
}
fn f32_floorMod(a: f32, b: f32) -> f32 {
  let rest = f32_mod(a, b);
  return either(magnitude_of(rest) != 0 && is_negative(rest) != is_negative(b), rest + b, rest);
}
// An int64 that holds a magnitude after a shift, with a mark in its last bit for what fell off.
fn shifted_down(size: vec2u, distance: i32) -> vec2u {
  var result = size;
  for (var left = u32(min(distance, 64)); left > 0; left -= min(left, 31)) {
    let by = min(left, 31);
    result = vec2u((result.x >> by) | (result.y << (32 - by)) | u32(result.x << (32 - by) != 0), result.y >> by);
  }
  return result;
}
// a * b + c, rounded once, where that decides a result. WGSL's own fma may round twice.
fn exact_fma(a: f32, b: f32, c: f32) -> f32 {
  let sizes = vec3u(magnitude_of(a), magnitude_of(b), magnitude_of(c));
  if (any(sizes < vec3u(0x800000)) || any(sizes >= vec3u(0x7f800000))) { return a * b + c; }
  let mantissas = (sizes & vec3u(0x7fffff)) | vec3u(0x800000);
  let exponents = vec3i(sizes >> vec3u(23)) - 150;
  let places = vec2i(exponents.x + exponents.y - 13, exponents.z - 37);
  let place = max(places.x, places.y);
  let product = shifted_down(vec2u_mul(vec2u(mantissas.x << 6, 0), vec2u(mantissas.y << 7, 0)), place - places.x);
  let addend = shifted_down(vec2u(0, mantissas.z << 5), place - places.y);
  let sum = vec2u_add(
    select(product, vec2u_neg(product), is_negative(a) != is_negative(b)),
    select(addend, vec2u_neg(addend), is_negative(c)));
  return times_power_of_two(float_of_long(sum), place);
}
// For a normal x. It adds to the exponent's bits, so that no step on the way overflows.
fn times_power_of_two(x: f32, power: i32) -> f32 {
  let exponent = i32(magnitude_of(x) >> 23) + power;
  if (magnitude_of(x) == 0 || exponent <= 0) { return 0; }
  return either(exponent >= 255, infinity(), float_of(bitcast<u32>(x) + (u32(power) << 23)));
}

fn from_bfloat16(bits: u32) -> f32 { return float_of(bits << 16); }
fn to_bfloat16(x: f32) -> u32 {
  let bits = bitcast<u32>(x);
  return select((bits + 0x7fff + ((bits >> 16) & 1)) >> 16, 0x7fc0, is_nan(x));
}
fn from_float16(bits: u32) -> f32 {
  let rest = bits & 0x7fff;
  var wide = (rest << 13) + select(0x38000000u, 0x70000000u, rest >= 0x7c00);
  if (rest < 0x400) { wide = bitcast<u32>(f32(rest) * 0x1p-24); }
  return float_of(wide | ((bits & 0x8000) << 16));
}
// To the nearest, ties to even. WGSL's own conversion may round either way.
fn to_float16(x: f32) -> u32 {
  let rebased = magnitude_of(x) - 0x38000000;
  var bits = min((rebased + 0xfff + ((rebased >> 13) & 1)) >> 13, 0x7c00);
  if (magnitude_of(x) < 0x38800000) { bits = u32(round(f32_abs(x) * 0x1p24)); }
  return select(bits, 0x7e00, is_nan(x)) | ((bitcast<u32>(x) >> 16) & 0x8000);
}
`;
