// Each kind of stage in GLSL, under its tag in color/stages.py. The core is their definition.
//
// `glsl` is the body of `vec3 kind(vec3 c, int at, ivec3 shape)`. The stage's values start at
// `value(at)`, `shape` holds the sizes of their first axes, and `place` is the pixel's (x, y) in the
// upright photo. `prepare`, if there is one, rearranges the values for the shader.

export const COMMON = `
const vec3 LUMA = vec3(0.299, 0.587, 0.114);
const float GAIN_OFFSET = 0.04;

vec3 in_linear_light(vec3 c, mat3 rows) {
  vec3 s = abs(c);
  c = sign(c) * mix(s / 12.92, pow((s + 0.055) / 1.055, vec3(2.4)), step(0.04045, s));
  c *= rows;
  s = abs(c);
  return sign(c) * mix(s * 12.92, 1.055 * pow(s, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, s));
}

vec3 triple(int at) { return vec3(value(at), value(at + 1), value(at + 2)); }

// A node of a grid of triples, in which the last index varies fastest.
vec3 node(int at, ivec3 shape, ivec3 index) {
  index = min(index, shape - 1);
  return triple(at + 3 * ((index.x * shape.y + index.y) * shape.z + index.z));
}`;

export const STAGES = {
  saturation: { glsl: "return mix(vec3(dot(c, LUMA)), c, value(at));" },

  curves: {
    // From f(0) and the slopes, to a value and a slope at each knot.
    prepare(values, [channels, parameters]) {
      const knots = [];
      for (let at = 0; at < channels * parameters; at += parameters) {
        let height = values[at];
        for (let k = at + 1; k < at + parameters; ++k) {
          if (k > at + 1) height += (values[k - 1] + values[k]) / (2 * (parameters - 2));
          knots.push(height, values[k]);
        }
      }
      return knots;
    },
    glsl: `
      int segments = shape.y - 2;
      for (int i = 0; i < 3; ++i) {
        float inside = clamp(c[i], 0.0, 1.0), position = inside * float(segments);
        int k = min(int(position), segments - 1), knot = at + 2 * (i * (segments + 1) + k);
        float t = position - float(k), slope = value(knot + 1);
        float change = t * (value(knot + 3) - slope), beyond = (c[i] - inside) * (slope + change);
        c[i] = value(knot) + t * (slope + change / 2.0) / float(segments) + beyond;
      }
      return c;`,
  },

  matrix: { glsl: "return in_linear_light(c, mat3(triple(at), triple(at + 3), triple(at + 6)));" },

  table: {
    // The tetrahedron's corners lie on the path that takes the axes in order of their fractions.
    glsl: `
      vec3 inside = clamp(c, 0.0, 1.0), position = inside.bgr * vec3(shape - 1), f = fract(position);
      float most = max(f.x, max(f.y, f.z)), least = min(f.x, min(f.y, f.z));
      float middle = max(min(f.x, f.y), min(max(f.x, f.y), f.z));
      ivec3 origin = ivec3(position);
      return c - inside + (1.0 - most) * node(at, shape, origin)
        + (most - middle) * node(at, shape, origin + ivec3(step(most, f)))
        + (middle - least) * node(at, shape, origin + ivec3(step(middle, f)))
        + least * node(at, shape, origin + 1);`,
  },

  hue_table: {
    glsl: `
      float least = min(c.r, min(c.g, c.b)), chroma = max(c.r, max(c.g, c.b)) - least;
      float turn = (1.0 + (c.g - c.r + c.b - least) / max(chroma, 1e-12)) / 6.0;
      vec3 position = vec3(c.b >= c.g ? 1.0 - turn : turn, sqrt(chroma), dot(c, LUMA));
      position = clamp(position, 0.0, 1.0) * vec3(shape - ivec3(0, 1, 1));
      vec3 f = fract(position), shift = vec3(0.0);
      for (int i = 0; i < 8; ++i) {
        ivec3 corner = ivec3(i >> 2, i >> 1, i) & 1, index = ivec3(position) + corner;
        vec3 shares = mix(1.0 - f, f, vec3(corner));
        index.x %= shape.x;
        shift += shares.x * shares.y * shares.z * node(at, shape, index);
      }
      return c + chroma * shift;`,
  },

  gain_field: {
    glsl: `
      vec3 position = vec3(place.yx, clamp(dot(c, LUMA), 0.0, 1.0)) * vec3(shape - 1);
      vec3 f = fract(position), gain = vec3(0.0);
      for (int i = 0; i < 8; ++i) {
        ivec3 corner = ivec3(i >> 2, i >> 1, i) & 1;
        vec3 shares = mix(1.0 - f, f, vec3(corner));
        gain += shares.x * shares.y * shares.z * node(at, shape, ivec3(position) + corner);
      }
      return (c + GAIN_OFFSET) * gain - GAIN_OFFSET;`,
  },
};
