// Draws photos through their corrections with WebGL, as the core's apply_correction does.
// One context serves the whole page, and each picture is copied to its own canvas.

const SEGMENTS = 32;
const PARAMETERS = SEGMENTS + 2;
const MAX_STAGES = 6;

const VERTEX = `#version 300 es
out vec2 place;
void main() {
  place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  gl_Position = vec4(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0);
}`;

// Each stage has a row of knots: a channel's value and slope, three channels side by side.
const FRAGMENT = `#version 300 es
precision highp float;
uniform sampler2D photo;
uniform highp sampler2D knots;
uniform float saturations[${MAX_STAGES}];  // negative for a stage of curves
uniform int stages;
in vec2 place;
out vec4 result;

float spline(int stage, int channel, float x) {
  float inside = clamp(x, 0.0, 1.0), position = inside * ${SEGMENTS}.0;
  int k = min(int(position), ${SEGMENTS - 1});
  ivec2 at = ivec2(channel * ${SEGMENTS + 1} + k, stage);
  vec2 knot = texelFetch(knots, at, 0).rg;
  float t = position - float(k), change = t * (texelFetch(knots, at + ivec2(1, 0), 0).g - knot.g);
  return knot.r + t * (knot.g + change / 2.0) / ${SEGMENTS}.0 + (x - inside) * (knot.g + change);
}

void main() {
  vec3 c = texture(photo, place).rgb;
  for (int i = 0; i < stages; ++i) {
    if (saturations[i] < 0.0) c = vec3(spline(i, 0, c.r), spline(i, 1, c.g), spline(i, 2, c.b));
    else c = mix(vec3(dot(c, vec3(0.299, 0.587, 0.114))), c, saturations[i]);
  }
  result = vec4(c, 1.0);
}`;

class Renderer {
  #knots = new Float32Array(MAX_STAGES * 3 * (SEGMENTS + 1) * 2);

  constructor() {
    const gl = new OffscreenCanvas(1, 1).getContext("webgl2", { antialias: false, depth: false });
    if (!gl) throw new Error("The editor needs a browser with WebGL 2.");
    this.gl = gl;
    this.program = gl.createProgram();
    for (const [kind, source] of [
      [gl.VERTEX_SHADER, VERTEX],
      [gl.FRAGMENT_SHADER, FRAGMENT],
    ]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    gl.uniform1i(gl.getUniformLocation(this.program, "knots"), 1);
    this.saturations = gl.getUniformLocation(this.program, "saturations");
    this.stages = gl.getUniformLocation(this.program, "stages");
    this.#newTexture(gl.TEXTURE1, gl.NEAREST);
    // Every edit is saved already, so starting afresh loses nothing.
    gl.canvas.addEventListener("webglcontextlost", () => location.reload());
  }

  upload(bitmap) {
    const { gl } = this;
    const picture = {
      texture: this.#newTexture(gl.TEXTURE0, gl.LINEAR),
      width: bitmap.width,
      height: bitmap.height,
    };
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB8, gl.RGB, gl.UNSIGNED_BYTE, bitmap);
    bitmap.close();
    return picture;
  }

  release(picture) {
    if (picture) this.gl.deleteTexture(picture.texture);
  }

  // Without corrections, the picture is drawn as it is.
  draw(canvas, picture, corrections, index) {
    const { gl } = this;
    const { width, height } = picture;
    Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.uniform1i(this.stages, corrections?.kinds.length ?? 0);
    if (corrections) this.#setStages(corrections, index);
    gl.activeTexture(gl.TEXTURE0);
    gl.bindTexture(gl.TEXTURE_2D, picture.texture);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    Object.assign(canvas, { width, height });
    canvas.getContext("bitmaprenderer").transferFromImageBitmap(gl.canvas.transferToImageBitmap());
  }

  #setStages({ kinds, values }, index) {
    const { gl } = this;
    let at = index * kinds.reduce((sum, kind) => sum + (kind === "curves" ? 3 * PARAMETERS : 1), 0);
    const saturations = kinds.map((kind, stage) => {
      if (kind === "saturation") return Math.max(0, values[at++]);
      for (let channel = 0; channel < 3; ++channel, at += PARAMETERS) {
        let value = values[at];
        for (let k = 0; k <= SEGMENTS; ++k) {
          if (k) value += (values[at + k] + values[at + k + 1]) / (2 * SEGMENTS);
          const knot = 2 * ((3 * stage + channel) * (SEGMENTS + 1) + k);
          this.#knots[knot] = value;
          this.#knots[knot + 1] = values[at + k + 1];
        }
      }
      return -1;
    });
    gl.uniform1fv(this.saturations, saturations);
    gl.activeTexture(gl.TEXTURE1);
    gl.texImage2D(
      gl.TEXTURE_2D,
      0,
      gl.RG32F,
      3 * (SEGMENTS + 1),
      MAX_STAGES,
      0,
      gl.RG,
      gl.FLOAT,
      this.#knots,
    );
  }

  #newTexture(unit, filter) {
    const { gl } = this;
    const texture = gl.createTexture();
    gl.activeTexture(unit);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(gl.TEXTURE_2D, name, filter);
    for (const name of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T])
      gl.texParameteri(gl.TEXTURE_2D, name, gl.CLAMP_TO_EDGE);
    return texture;
  }
}

let shared = null;
export const renderer = () => (shared ??= new Renderer());
