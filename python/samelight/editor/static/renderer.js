// Draws photos through their corrections with WebGL, as the core's apply_correction does.
// One context serves the whole page, and each picture is copied to its own canvas.
import { COMMON, STAGES } from "./stages.js";

// A photo's values lie in one texture of this width, which every WebGL 2 allows.
const ROW = 2048;

const VERTEX = `#version 300 es
out vec2 place;
void main() {
  place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  gl_Position = vec4(2.0 * place.x - 1.0, 1.0 - 2.0 * place.y, 0.0, 1.0);
}`;

// `calls` are statements that each take the colour `c` through one stage.
const fragment = (calls) => `#version 300 es
precision highp float;
precision highp int;
uniform sampler2D photo;
uniform highp sampler2D values;
in vec2 place;
out vec4 result;

float value(int at) { return texelFetch(values, ivec2(at % ${ROW}, at / ${ROW}), 0).r; }
${COMMON}
${Object.entries(STAGES)
  .map(([kind, { glsl }]) => `vec3 ${kind}(vec3 c, int at, ivec3 shape) { ${glsl} }`)
  .join("\n")}

void main() {
  vec3 c = texture(photo, place).rgb;
  ${calls}
  result = vec4(c, 1.0);
}`;

class Renderer {
  #programs = new Map(); // by their calls, which all photos of an album share

  constructor() {
    const gl = new OffscreenCanvas(1, 1).getContext("webgl2", { antialias: false, depth: false });
    if (!gl) throw new Error("The editor needs a browser with WebGL 2.");
    this.gl = gl;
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

  // Each stage has a kind, a shape and values. Without any, the picture is drawn as it is.
  draw(canvas, picture, stages = []) {
    const { gl } = this;
    const { width, height } = picture;
    Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    this.#setStages(stages);
    gl.activeTexture(gl.TEXTURE0);
    gl.bindTexture(gl.TEXTURE_2D, picture.texture);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    Object.assign(canvas, { width, height });
    canvas.getContext("bitmaprenderer").transferFromImageBitmap(gl.canvas.transferToImageBitmap());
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
