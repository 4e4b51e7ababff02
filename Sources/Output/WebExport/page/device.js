// A WebGL 2 context: programs, meshes, samplers and draws. It knows nothing of scenes.

const plainState = { cull: 'none', blend: 'replace', writesColour: true, writesDepth: true };

const attributes = ['a_position', 'a_texcoord', 'a_normal', 'a_color', 'a_tangent'];
const texcoordAttributes = [1, 2, 3, 4, 5, 6].map(set => `ts_texcoord${set}`);
// Attributes that take one of those streams under another name come after them. WebGL promises 16 in all.
const firstAlias = attributes.length + texcoordAttributes.length;
const absentValues = { a_color: [1, 1, 1, 1], a_tangent: [1, 0, 0, 1] };

// The first three attributes of each vertex, as in SceneModel's Mesh. A model's key is an object, and it has them all.
function meshData(key) {
  if (key.vertices) return { vertices: embeddedBytes(key.vertices).buffer, indices: embeddedBytes(key.indices).buffer };
  const flat = (u, v) => [2 * u - 1, 2 * v - 1, 0, 1, u, v, 0, 1, 0, 0, 1, 0];
  const cell = (corner, stride) => [0, 1, stride + 1, 0, stride + 1, stride].map(offset => corner + offset);
  const upTo = count => Array.from({ length: count }, (_, index) => index);
  if (key === 'full-screen') return { vertices: [...flat(0, 0), ...flat(2, 0), ...flat(0, 2)], indices: [0, 1, 2] };
  if (key === 'cube') {
    const vertices = upTo(24).flatMap(index => {
      const axis = index >> 3;
      const uv = [index & 1, (index >> 1) & 1];
      const normal = [0, 0, 0];
      normal[axis] = index & 4 ? -1 : 1;
      const position = [...normal];
      position[(axis + 1) % 3] = (2 * uv[0] - 1) * normal[axis];
      position[(axis + 2) % 3] = 2 * uv[1] - 1;
      return [...position, 1, ...uv, 0, 1, ...normal, 0];
    });
    return { vertices, indices: upTo(6).flatMap(face => cell(4 * face, 2)) };
  }
  const [columns, rows] = key.split('x').map(Number);
  const share = (index, count) => Math.fround(index / count);
  return {
    vertices: upTo(rows + 1).flatMap(row => upTo(columns + 1).flatMap(x => flat(share(x, columns), share(row, rows)))),
    indices: upTo(columns * rows).flatMap(index => cell(index + Math.floor(index / columns), columns + 1)),
  };
}

class Device {
  constructor(gl) {
    this.gl = gl;
    this.programs = new Map();
    this.meshes = new Map();
    this.samplers = new Map();
    this.spareUnit = gl.getParameter(gl.MAX_COMBINED_TEXTURE_IMAGE_UNITS) - 1;
    const drawsFloats = !!gl.getExtension('EXT_color_buffer_float');
    this.drawsHalves = drawsFloats || !!gl.getExtension('EXT_color_buffer_half_float');
    // Many phones cannot filter 32-bit floats, and a texture that asks for that reads as black.
    this.hasFullFloats = drawsFloats && !!gl.getExtension('OES_texture_float_linear');
    gl.getExtension('EXT_float_blend');
    this.formats = {
      rgba8: gl.RGBA8, srgba8: gl.SRGB8_ALPHA8, rgba16f: gl.RGBA16F, depth: gl.DEPTH24_STENCIL8,
      rgba32f: this.hasFullFloats ? gl.RGBA32F : gl.RGBA16F, r32f: this.hasFullFloats ? gl.R32F : gl.R16F,
    };
    this.drawFramebuffer = gl.createFramebuffer();
    this.readFramebuffer = gl.createFramebuffer();
    this.bindFramebuffers();
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
    gl.disable(gl.DITHER);
    for (const [name, value] of Object.entries(absentValues)) gl.vertexAttrib4fv(attributes.indexOf(name), value);
  }

  // Once Chromium has shown a frame, it may read from the framebuffer that it draws into while it reports the other one,
  // and it skips a binding that seems to change nothing. Every copy between images would then fail.
  bindFramebuffers() {
    const gl = this.gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, this.drawFramebuffer);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, this.readFramebuffer);
  }

  get renderer() {
    const names = this.gl.getExtension('WEBGL_debug_renderer_info');
    return this.gl.getParameter(names ? names.UNMASKED_RENDERER_WEBGL : this.gl.RENDERER);
  }

  // From the ids of two script elements.
  program(vertex, fragment, aliases = []) {
    const gl = this.gl;
    const ids = [vertex, fragment];
    const key = JSON.stringify([ids, aliases]);
    if (this.programs.has(key)) return this.programs.get(key);
    const handle = gl.createProgram();
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((stage, index) => {
      const shader = gl.createShader(stage);
      gl.shaderSource(shader, document.getElementById(ids[index]).text.trimStart());
      gl.compileShader(shader);
      gl.attachShader(handle, shader);
      return shader;
    });
    const names = [...attributes, ...texcoordAttributes, ...aliases.map(alias => alias.name)];
    names.forEach((name, location) => gl.bindAttribLocation(handle, location, name));
    gl.linkProgram(handle);
    if (!gl.getProgramParameter(handle, gl.LINK_STATUS)) {
      const failed = shaders.findIndex(shader => !gl.getShaderParameter(shader, gl.COMPILE_STATUS));
      const log = failed < 0 ? gl.getProgramInfoLog(handle) : gl.getShaderInfoLog(shaders[failed]);
      throw new Error(`This browser refuses the shader ${ids.at(failed)}: ${log}`);
    }
    const uniforms = Array.from({ length: gl.getProgramParameter(handle, gl.ACTIVE_UNIFORMS) }, (_, index) => {
      const { name, type, size } = gl.getActiveUniform(handle, index);
      return { name, size, location: gl.getUniformLocation(handle, name), set: this.setter(type) };
    });
    this.programs.set(key, { handle, uniforms, aliases });
    return this.programs.get(key);
  }

  // Undefined for a sampler.
  setter(type) {
    const gl = this.gl;
    const kinds = { FLOAT: 'f', INT: 'i', UNSIGNED_INT: 'ui', BOOL: 'i' };
    for (const [kind, suffix] of Object.entries(kinds)) {
      const rows = [kind, ...[2, 3, 4].map(n => `${kind}_VEC${n}`)].findIndex(name => gl[name] === type) + 1;
      if (rows) return (location, value) => gl[`uniform${rows}${suffix}v`](location, value);
    }
    const shape = ['2', '3', '4', '2x3', '2x4', '3x2', '3x4', '4x2', '4x3'].find(name => gl[`FLOAT_MAT${name}`] === type);
    return shape && ((location, value) => gl[`uniformMatrix${shape}fv`](location, false, value));
  }

  sampler({ filter, wrap, verticalWrap, isExact, isNearest = filter === 'nearest' }) {
    const gl = this.gl;
    const key = [filter, wrap, verticalWrap, isExact, isNearest].join();
    if (this.samplers.has(key)) return this.samplers.get(key);
    const sampler = gl.createSampler();
    const within = isExact || isNearest ? gl.NEAREST : gl.LINEAR;
    const blended = isNearest ? gl.NEAREST_MIPMAP_LINEAR : gl.LINEAR_MIPMAP_LINEAR;
    const across = isExact ? gl.NEAREST_MIPMAP_NEAREST : blended;
    gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, within);
    gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, filter === 'mipmap' ? across : within);
    const edges = { clamp: gl.CLAMP_TO_EDGE, repeat: gl.REPEAT, mirror: gl.MIRRORED_REPEAT };
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_R]) gl.samplerParameteri(sampler, axis, edges[wrap]);
    gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_T, edges[verticalWrap ?? wrap]);
    this.samplers.set(key, sampler);
    return sampler;
  }

  mesh(key) {
    const gl = this.gl;
    if (this.meshes.has(key)) return this.meshes.get(key);
    // A slider can ask for any number of grids.
    const generated = [...this.meshes].filter(([known]) => !known.vertices);
    for (const [known, { array, buffers }] of generated.length > 16 ? generated : []) {
      gl.deleteVertexArray(array);
      buffers.forEach(buffer => gl.deleteBuffer(buffer));
      this.meshes.delete(known);
    }
    const data = meshData(key);
    const indices = new Uint32Array(data.indices);
    const mode = { points: gl.POINTS, lines: gl.LINES }[key.primitive] ?? gl.TRIANGLES;
    const mesh = { array: gl.createVertexArray(), buffers: [gl.createBuffer(), gl.createBuffer()], count: indices.length, mode };
    gl.bindVertexArray(mesh.array);
    gl.bindBuffer(gl.ARRAY_BUFFER, mesh.buffers[0]);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(data.vertices), gl.STATIC_DRAW);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, mesh.buffers[1]);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
    const count = key.vertices ? attributes.length : 3;
    mesh.streams = count;
    for (let location = 0; location < count; location++) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 4, gl.FLOAT, false, 16 * count, 16 * location);
    }
    key.moreTexcoords?.forEach((id, set) => {
      mesh.buffers.push(gl.createBuffer());
      gl.bindBuffer(gl.ARRAY_BUFFER, mesh.buffers.at(-1));
      gl.bufferData(gl.ARRAY_BUFFER, embeddedBytes(id), gl.STATIC_DRAW);
      gl.enableVertexAttribArray(count + set);
      gl.vertexAttribPointer(count + set, 2, gl.FLOAT, false, 0, 0);
    });
    this.meshes.set(key, mesh);
    return mesh;
  }

  // The mesh's vertex array must be bound.
  bindAliases(aliases, mesh) {
    const gl = this.gl;
    gl.bindBuffer(gl.ARRAY_BUFFER, mesh.buffers[0]);
    aliases.forEach(({ stream }, index) => {
      const [location, own] = [firstAlias + index, attributes.indexOf(stream)];
      if (own < mesh.streams) {
        gl.enableVertexAttribArray(location);
        gl.vertexAttribPointer(location, 4, gl.FLOAT, false, 16 * mesh.streams, 16 * own);
      } else {
        gl.disableVertexAttribArray(location);
        gl.vertexAttrib4fv(location, absentValues[stream]);
      }
    });
  }

  setState(state, hasDepth, stencilValue = 0) {
    const gl = this.gl;
    const set = (capability, isOn) => (isOn ? gl.enable(capability) : gl.disable(capability));
    set(gl.CULL_FACE, state.cull !== 'none');
    gl.cullFace(state.cull === 'front' ? gl.FRONT : gl.BACK);
    set(gl.BLEND, state.blend !== 'replace');
    const keep = state.blend === 'add' ? gl.ONE : gl.ONE_MINUS_SRC_ALPHA;
    const weight = isOn => (isOn ? gl.SRC_ALPHA : gl.ONE);
    gl.blendFuncSeparate(weight(state.blend.endsWith('alpha')), keep, weight(state.blend === 'source-alpha'), keep);
    gl.colorMask(...Array(4).fill(state.writesColour));
    gl.depthMask(state.writesDepth);
    set(gl.DEPTH_TEST, hasDepth);
    set(gl.STENCIL_TEST, hasDepth);
    if (!hasDepth) return;
    const tests = {
      always: gl.ALWAYS, never: gl.NEVER, less: gl.LESS, equal: gl.EQUAL, greater: gl.GREATER,
      'less-or-equal': gl.LEQUAL, 'greater-or-equal': gl.GEQUAL, 'not-equal': gl.NOTEQUAL,
    };
    gl.depthFunc(tests[state.depthTest]);
    gl.stencilFunc(tests[state.stencilTest], stencilValue, 255);
    gl.stencilOp(gl.KEEP, gl.KEEP, { keep: gl.KEEP, replace: gl.REPLACE, increment: gl.INCR, invert: gl.INVERT }[state.stencilWrite]);
  }

  // `valueOf` gives a uniform's numbers, and `readOf` a sampler's image and sampling, by name.
  draw(program, valueOf, readOf, meshKey, instances) {
    const gl = this.gl;
    let unit = 0;
    gl.useProgram(program.handle);
    for (const { name, size, location, set } of program.uniforms) {
      const bare = name.replace(/\[0\]$/, '');
      if (set) {
        const value = valueOf(bare);
        if (value) set(location, value);
        continue;
      }
      const units = Array.from({ length: size }, (_, index) => {
        const read = readOf(bare === name ? name : `${bare}[${index}]`);
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(read?.image.target ?? gl.TEXTURE_2D, read?.image.texture ?? null);
        if (read) gl.bindSampler(unit, this.sampler(read.sampling));
        return unit++;
      });
      gl.uniform1iv(location, units);
    }
    const mesh = this.mesh(meshKey);
    gl.bindVertexArray(mesh.array);
    this.bindAliases(program.aliases, mesh);
    gl.drawElementsInstanced(mesh.mode, mesh.count, gl.UNSIGNED_INT, 0, instances);
  }

  present(image) {
    const gl = this.gl;
    this.setState(plainState, false);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
    const sampling = { filter: 'nearest', wrap: 'clamp' };
    gl.viewport(0, 0, image.extent[0], image.extent[1]);
    this.draw(this.program('full-screen.vert', 'present.frag'), () => null, () => ({ image, sampling }), 'full-screen', 1);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, this.drawFramebuffer);
  }
}
