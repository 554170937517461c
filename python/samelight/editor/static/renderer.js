// Draws photos through their corrections with WebGL, as the core's apply_correction does.
// One context serves the whole page, and each picture is copied to its own canvas.
import { COMMON, STAGES } from "./stages.js";

// A photo's values lie in one texture of this width, which every WebGL 2 allows.
const ROW = 2048;

const WHOLE = [0, 0, 1, 1];
const SRGB = [1, 0, 0, 0, 1, 0, 0, 0, 1];
// What a draw gives: the photo; the photo with its clipping marked; the numbers in its file.
const [PLAIN, WARNINGS, FILE_VALUES] = [0, 1, 2];

// `region` is the part of the photo that the picture covers: its corner and its size, from 0 to 1.
const VERTEX = `#version 300 es
uniform vec4 region;
out vec2 texel, place;
void main() {
  texel = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  place = region.xy + texel * region.zw;
  gl_Position = vec4(2.0 * texel.x - 1.0, 1.0 - 2.0 * texel.y, 0.0, 1.0);
}`;

// `calls` are statements that each take the colour `c` through one stage.
const fragment = (calls) => `#version 300 es
precision highp float;
precision highp int;
uniform highp sampler2D photo, values;
uniform mat3 gamut;
uniform bool is_gray, has_gamut;
uniform int mode;
in vec2 texel, place;
out vec4 result;

float value(int at) { return texelFetch(values, ivec2(at % ${ROW}, at / ${ROW}), 0).r; }
${COMMON}
${Object.entries(STAGES)
  .map(([kind, { glsl }]) => `vec3 ${kind}(vec3 c, int at, ivec3 shape) { ${glsl} }`)
  .join("\n")}

void main() {
  vec4 source = texture(photo, texel);
  vec3 c = source.rgb;
  ${calls}
  // The file keeps only what its channels and primaries can hold.
  if (is_gray) c = vec3(dot(c, LUMA));
  vec3 kept = clamp(has_gamut ? in_linear_light(c, gamut) : c, 0.0, 1.0);
  c = mode == ${FILE_VALUES} || !has_gamut ? kept : in_linear_light(kept, inverse(gamut));
  float most = 255.0 * max(kept.r, max(kept.g, kept.b));
  if (mode == ${WARNINGS} && most > 254.5) c = vec3(1.0, 0.0, 0.0);
  if (mode == ${WARNINGS} && most < 0.5) c = vec3(0.0, 0.3, 1.0);
  result = vec4(clamp(c, 0.0, 1.0), 1.0) * source.a;
}`;

class Renderer {
  #programs = new Map(); // by their calls, which all photos of an album share

  constructor() {
    const gl = new OffscreenCanvas(1, 1).getContext("webgl2", { antialias: false, depth: false });
    if (!gl) throw new Error("The editor needs a browser with WebGL 2.");
    this.gl = gl;
    this.#newTexture(gl.TEXTURE1, gl.NEAREST);
    // Unsaved changes outlive a reload, so starting afresh loses nothing.
    gl.canvas.addEventListener("webglcontextlost", () => location.reload());
  }

  // `source` is a bitmap, or what `fetchPicture` gives.
  upload(source, region = WHOLE) {
    const { gl } = this;
    const { width, height, halves, gamut, isGray } = source;
    const texture = this.#newTexture(gl.TEXTURE0, gl.LINEAR);
    const [format, type] = halves ? [gl.RGBA16F, gl.HALF_FLOAT] : [gl.RGBA8, gl.UNSIGNED_BYTE];
    gl.texImage2D(gl.TEXTURE_2D, 0, format, width, height, 0, gl.RGBA, type, halves ?? source);
    source.close?.();
    return { texture, width, height, region, gamut, isGray };
  }

  release(picture) {
    if (picture) this.gl.deleteTexture(picture.texture);
  }

  // Each stage has a kind, a shape and values. Without any, the picture is drawn as it is.
  draw(canvas, picture, stages = [], warns = false) {
    const { width, height } = picture;
    this.#render(picture, stages, warns ? WARNINGS : PLAIN, width, height);
    Object.assign(canvas, { width, height });
    const drawn = this.gl.canvas.transferToImageBitmap();
    canvas.getContext("bitmaprenderer").transferFromImageBitmap(drawn);
  }

  // An even sample of the RGBA bytes that the written file will hold, at most `side` pixels a side.
  sample(picture, stages, side) {
    const { gl } = this;
    const [width, height] = [Math.min(side, picture.width), Math.min(side, picture.height)];
    this.#render(picture, stages, FILE_VALUES, width, height);
    const bytes = new Uint8Array(4 * width * height);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    return bytes;
  }

  #render(picture, stages, mode, width, height) {
    const { gl } = this;
    Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    const program = this.#setStages(stages);
    const uniform = (name) => gl.getUniformLocation(program, name);
    gl.uniform4fv(uniform("region"), picture.region);
    gl.uniformMatrix3fv(uniform("gamut"), false, picture.gamut ?? SRGB);
    gl.uniform1i(uniform("has_gamut"), Boolean(picture.gamut));
    gl.uniform1i(uniform("is_gray"), Boolean(picture.isGray));
    gl.uniform1i(uniform("mode"), mode);
    gl.activeTexture(gl.TEXTURE0);
    gl.bindTexture(gl.TEXTURE_2D, picture.texture);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  }

  #setStages(stages) {
    const { gl } = this;
    let [calls, size] = ["", 0];
    const parts = stages.map(({ kind, shape, values }) => {
      const part = { at: size, values: STAGES[kind].prepare?.(values, shape) ?? values };
      calls += `c = ${kind}(c, ${size}, ivec3(${[...shape, 1, 1, 1].slice(0, 3)}));`;
      size += part.values.length;
      return part;
    });
    const rows = Math.floor(size / ROW) + 1;
    const texels = new Float32Array(rows * ROW);
    for (const { at, values } of parts) texels.set(values, at);
    gl.activeTexture(gl.TEXTURE1);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.R32F, ROW, rows, 0, gl.RED, gl.FLOAT, texels);
    if (!this.#programs.has(calls)) this.#programs.set(calls, this.#compile(calls));
    gl.useProgram(this.#programs.get(calls));
    return this.#programs.get(calls);
  }

  #compile(calls) {
    const { gl } = this;
    const program = gl.createProgram();
    for (const [kind, source] of [
      [gl.VERTEX_SHADER, VERTEX],
      [gl.FRAGMENT_SHADER, fragment(calls)],
    ]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    gl.uniform1i(gl.getUniformLocation(program, "values"), 1);
    return program;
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
