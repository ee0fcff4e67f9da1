/**
 * Approximated functions, good to a few units in the last place. WGSL's own may be off by thousands,
 * promise nothing for large arguments, and overflow on some GPUs where the result is plain.
 */

/** Horner's rule, for coefficients from the constant one up. */
const polynomial = (x: string, coefficients: readonly number[]): string =>
  coefficients.map(String).reduceRight((rest, coefficient) => `(${coefficient} + ${x} * ${rest})`);

const series = (x: string, terms: number, coefficientOf: (n: number) => number): string =>
  polynomial(
    x,
    Array.from({ length: terms }, (_, n) => coefficientOf(n)),
  );

const factorial = (n: number): number => (n > 1 ? n * factorial(n - 1) : 1);

/** A least-squares fit to erfc(x) exp(x²) / t from 1 to 10, where t = 1 / (1 + x / 2). */
const ERFC_TAIL = [
  0.282095379, 0.282106931, 0.246348719, 0.181773623, 0.0526080757, 0.0960628755, -0.238082032,
  0.0977514036,
];

const { PI, LN2, LOG2E, SQRT2, SQRT1_2, sqrt } = Math;

export const TRANSCENDENTAL_FUNCTIONS = /* wgsl */ `
fn small_expm1(x: f32) -> f32 { return x * ${series("x", 8, (n) => 1 / factorial(n + 1))}; }
fn f32_exp(x: f32) -> f32 {
  let near = clamp(x, -105, 105);
  let n = round(near * ${LOG2E});
  // The first part of ln 2 has few bits, so its product is exact.
  let rest = fma(n, ${0.693359375 - LN2}, fma(n, -0.693359375, near));
  return either(is_nan(x), x, times_power_of_two(1 + small_expm1(rest), i32(n)));
}
fn f32_expm1(x: f32) -> f32 { return either(is_below(f32_abs(x), 0.5), small_expm1(x), f32_exp(x) - 1); }
fn small_log1p(x: f32) -> f32 {
  let s = x / (2 + x);
  let squared = s * s;
  return 2 * s * ${series("squared", 6, (n) => 1 / (2 * n + 1))};
}
// The exponent, and the logarithm of a mantissa that lies around 1.
fn log_parts(x: f32) -> vec2f {
  let exponent = i32(magnitude_of(x) - bitcast<u32>(f32(${SQRT1_2}))) >> 23;
  return vec2f(f32(exponent), small_log1p(float_of(magnitude_of(x) - (u32(exponent) << 23)) - 1));
}
fn f32_log(x: f32) -> f32 {
  if (magnitude_of(x) < 0x800000) { return -infinity(); }
  if (is_negative(x)) { return not_a_number(); }
  let parts = log_parts(x);
  return either(is_finite(x), parts.x * ${LN2} + parts.y, x);
}
fn f32_log1p(x: f32) -> f32 { return either(is_below(f32_abs(x), 0.4), small_log1p(x), f32_log(1 + x)); }
fn size_of_power(size: f32, y: f32) -> f32 {
  if (size == 1 && !is_nan(size)) { return 1; }
  if (!are_ordered(size, y)) { return not_a_number(); }
  if (magnitude_of(size) < 0x800000 || !is_finite(size) || magnitude_of(y) > 0x50000000) {
    return either((size > 1) != is_negative(y), infinity(), 0);
  }
  // By multiplying, so that whole powers of whole numbers are exact.
  if (y == round(y) && y > 0 && y <= 16) {
    var product = size;
    for (var done = 1; done < i32(y); done++) { product *= size; }
    return product;
  }
  // With 12 bits of y at a time, its products with the exponent are exact.
  let parts = log_parts(size);
  let head = float_of(bitcast<u32>(y) & 0xfffff000);
  let whole = round(head * parts.x);
  let fraction = (head * parts.x - whole) + (y - head) * parts.x + y * parts.y * ${LOG2E};
  let more = round(fraction);
  return times_power_of_two(1 + small_expm1((fraction - more) * ${LN2}), i32(clamp(whole + more, -300, 300)));
}
fn f32_pow(x: f32, y: f32) -> f32 {
  if (magnitude_of(y) == 0) { return 1; }
  let size = size_of_power(f32_abs(x), y);
  if (!is_negative(x)) { return size; }
  if (is_nan(y) || (y != round(y) && is_finite(x) && magnitude_of(x) != 0)) { return not_a_number(); }
  return either(magnitude_of(y) < 0x4b800000 && y == round(y) && (i32(y) & 1) == 1, f32_neg(size), size);
}

fn f32_sigmoid(x: f32) -> f32 {
  let small = f32_exp(f32_neg(f32_abs(x)));
  return either(is_negative(x), small, 1) / (1 + small);
}
fn f32_swish(x: f32) -> f32 { return x * f32_sigmoid(x); }
fn f32_tanh(x: f32) -> f32 {
  let grown = f32_expm1(2 * f32_min(f32_abs(x), 10));
  return with_sign_of(either(is_below(9.5, f32_abs(x)), 1, grown / (grown + 2)), x);
}
fn small_erf(x: f32) -> f32 {
  let squared = x * x;
  return x * ${series("squared", 11, (n) => (2 * (-1) ** n) / (sqrt(PI) * factorial(n) * (2 * n + 1)))};
}
fn large_erfc(x: f32) -> f32 {
  let size = f32_min(f32_abs(x), 11);
  let t = 1 / (1 + size / 2);
  return t * f32_exp(-size * size) * ${polynomial("t", ERFC_TAIL)};
}
fn f32_erf(x: f32) -> f32 {
  if (is_below(f32_abs(x), 1)) { return small_erf(x); }
  return with_sign_of(1 - large_erfc(x), x);
}
fn f32_erfc(x: f32) -> f32 {
  if (is_below(f32_abs(x), 1)) { return 1 - small_erf(x); }
  let tail = large_erfc(x);
  return either(is_negative(x), 2 - tail, tail);
}
fn f32_gelu(x: f32) -> f32 { return 0.5 * x * f32_erfc(x * ${-SQRT1_2}); }
fn f32_geluTanh(x: f32) -> f32 { return x * f32_sigmoid(${sqrt(8 / PI)} * (x + 0.044715 * x * x * x)); }

// The number of quarter turns in |x|, and the angle that is left. It multiplies the mantissa by the
// 96 bits of 2/π that matter at its exponent, so it is exact for any x.
fn quarter_turns(x: f32) -> vec2f {
  if (magnitude_of(x) < 0x3f400000) { return vec2f(0, abs(x)); }
  var bits = array<u32, 8>(0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab);
  let start = min(magnitude_of(x) >> 23, 254) - 120;
  let at = start / 32;
  let window = (vec3u(bits[at], bits[at + 1], bits[at + 2]) << vec3u(start % 32))
    | ((vec3u(bits[at + 1], bits[at + 2], bits[at + 3]) >> vec3u(1)) >> vec3u(31 - start % 32));
  let mantissa = (magnitude_of(x) & 0x7fffff) | 0x800000;
  let turns = vec2u_add(vec2u_mul(window.yx, vec2u(mantissa, 0)), vec2u(high_product(window.z, mantissa), 0));
  let rest = float_of_long(vec2u(turns.x << 2, (turns.y << 2) | (turns.x >> 30)));
  return vec2f(f32((turns.y + 0x20000000) >> 30), rest * ${(PI / 2) * 2 ** -64});
}
fn sine_after(x: f32, quarters: i32) -> f32 {
  let parts = quarter_turns(x);
  let quarter = i32(parts.x) + quarters;
  let squared = parts.y * parts.y;
  let sine = parts.y * ${series("squared", 5, (n) => (-1) ** n / factorial(2 * n + 1))};
  let cosine = ${series("squared", 6, (n) => (-1) ** n / factorial(2 * n))};
  let size = select(sine, cosine, (quarter & 1) == 1);
  return either(is_finite(x), select(size, -size, (quarter & 2) == 2), not_a_number());
}
fn f32_sin(x: f32) -> f32 { let y = sine_after(x, 0); return either(is_negative(x), f32_neg(y), y); }
fn f32_cos(x: f32) -> f32 { return sine_after(x, 1); }
fn f32_tan(x: f32) -> f32 { return f32_sin(x) / f32_cos(x); }
fn f32_atan2(y: f32, x: f32) -> f32 {
  let sizes = vec2u(magnitude_of(x), magnitude_of(y));
  var slope = float_of(min(sizes.x, sizes.y)) / float_of(max(sizes.x, sizes.y));
  if (sizes.x == sizes.y) { slope = f32(sizes.x != 0); }
  let isSteep = slope > ${SQRT2 - 1};
  let t = select(slope, (slope - 1) / (slope + 1), isSteep);
  let squared = t * t;
  var angle = select(0, ${PI / 4}, isSteep) + t * ${series("squared", 9, (n) => (-1) ** n / (2 * n + 1))};
  if (sizes.y > sizes.x) { angle = ${PI / 2} - angle; }
  if (is_negative(x)) { angle = ${PI} - angle; }
  return either(are_ordered(x, y), with_sign_of(angle, y), not_a_number());
}
fn f32_atan(x: f32) -> f32 { return f32_atan2(x, 1); }
fn f32_asin(x: f32) -> f32 { return f32_atan2(x, f32_sqrt((1 - x) * (1 + x))); }
fn f32_acos(x: f32) -> f32 { return f32_atan2(f32_sqrt((1 - x) * (1 + x)), x); }

// exp(|x|) / 2, which is finite a little longer than exp(|x|).
fn half_exp(x: f32) -> f32 {
  let root = f32_exp(f32_abs(x) / 2);
  return times_power_of_two(min(root, 1e30), -1) * root;
}
fn f32_sinh(x: f32) -> f32 {
  let grown = f32_expm1(f32_abs(x));
  return with_sign_of(either(is_below(f32_abs(x), 20), (grown + grown / (grown + 1)) / 2, half_exp(x)), x);
}
fn f32_cosh(x: f32) -> f32 { let half = half_exp(x); return half + 0.25 / half; }
fn f32_asinh(x: f32) -> f32 {
  let size = f32_abs(x);
  let near = f32_log1p(size + size * size / (1 + sqrt(1 + size * size)));
  return with_sign_of(either(is_below(size, 1e4), near, f32_log(size) + ${LN2}), x);
}
fn f32_acosh(x: f32) -> f32 {
  if (is_below(x, 1)) { return not_a_number(); }
  return either(is_below(x, 1e4), f32_log1p(x - 1 + sqrt((x - 1) * (x + 1))), f32_log(x) + ${LN2});
}
fn f32_atanh(x: f32) -> f32 {
  let size = f32_abs(x);
  return either(is_below(1, size), not_a_number(), with_sign_of(f32_log1p(2 * size / (1 - size)) / 2, x));
}
`;
