/** The shaders between textures and tensors. */

/** Bilinear, with half-pixel centres. One invocation writes one word: a float, or four bytes. */
export const SAMPLE_FRAME = /* wgsl */ `
struct Settings {
  // Left, top, width and height of the picture in the result.
  place: vec4f,
  // A fourth part of 0 keeps the colours of clear pixels.
  background: vec4f,
  padding: vec4f,
  range: vec2f,
  width: u32,
  channels: u32,
  elements: u32,
  inBytes: u32,
}
@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var frame: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> words: array<u32>;

fn texel(at: vec2f) -> vec4f {
  let color = textureLoad(frame, vec2u(clamp(at, vec2f(0), vec2f(textureDimensions(frame) - 1))), 0);
  let alpha = select(color.a, 1.0, settings.channels != 4 && settings.background.a == 0);
  return vec4f(color.rgb * alpha, alpha);
}

fn colorAt(pixel: u32) -> vec4f {
  let inside = vec2f(vec2u(pixel % settings.width, pixel / settings.width)) + 0.5 - settings.place.xy;
  if (any(inside < vec2f(0)) || any(inside > settings.place.zw)) { return settings.padding; }
  let at = inside * vec2f(textureDimensions(frame)) / settings.place.zw - 0.5;
  let first = floor(at);
  let share = at - first;
  let upper = mix(texel(first), texel(first + vec2f(1, 0)), share.x);
  let color = mix(upper, mix(texel(first + vec2f(0, 1)), texel(first + 1), share.x), share.y);
  if (settings.channels == 4) { return vec4f(color.rgb / max(color.a, 1e-20), color.a); }
  return color + (1 - color.a) * settings.background;
}

fn element(index: u32) -> f32 {
  let color = colorAt(index / settings.channels);
  if (settings.channels == 1) { return dot(color.rgb, vec3f(0.299, 0.587, 0.114)); }
  return color[index % settings.channels];
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let word = id.x + 64 * groups.x * id.y;
  if (settings.inBytes == 0) {
    if (word < settings.elements) {
      words[word] = bitcast<u32>(mix(settings.range.x, settings.range.y, element(word)));
    }
  } else if (4 * word < settings.elements) {
    let at = 4 * word;
    words[word] = pack4x8unorm(vec4f(element(at), element(at + 1), element(at + 2), element(at + 3)));
  }
}`;

export const SAMPLE_GROUP_SIZE = 64;

/** One triangle over the canvas, each of whose pixels is a word of RGBA. */
export const SHOW_PIXELS = /* wgsl */ `
@group(0) @binding(0) var<uniform> width: u32;
@group(0) @binding(1) var<storage> pixels: array<u32>;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(4 * vec2f(vec2u(index & 1, index >> 1)) - 1, 0, 1);
}

@fragment
fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let color = unpack4x8unorm(pixels[u32(at.y) * width + u32(at.x)]);
  return vec4f(color.rgb * color.a, color.a);
}`;
