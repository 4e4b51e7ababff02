// The calls that draw, clear and copy. Each is described first if the frame is being captured.

const MOST_TARGETS = 8;
const TYPE_BYTES = {[GL.BYTE]: 1, [GL.UNSIGNED_BYTE]: 1, [GL.SHORT]: 2, [GL.UNSIGNED_SHORT]: 2, [GL.HALF_FLOAT]: 2};

/** WebGL answers null for what it does not have, and complains in the console, so that is asked only once. */
function describeState(gl, table, ask) {
  const unknown = about(gl).unknown ??= new Set(), state = {};
  for (const name of plan[table].keys()) {
    const value = unknown.has(name) ? null : ask(name);
    if (value === null) unknown.add(name);
    else state[name] = (typeof value === 'object' ? Array.from(value) : [value]).map(Number);
  }
  return state;
}

function describeTargets(gl, isOverwritten) {
  const hasSeveral = gl instanceof GL || about(gl).extensions.webgl_draw_buffers, isCanvas = !gl.getParameter(GL.FRAMEBUFFER_BINDING);
  const count = hasSeveral && !isCanvas ? Math.min(MOST_TARGETS, gl.getParameter(GL.MAX_DRAW_BUFFERS)) : 1;
  const state = describeState(gl, 'target-state', name => gl.getParameter(name));
  const attachment = (name, isOverwritten) => describeAttachment(gl, GL.DRAW_FRAMEBUFFER, name, isOverwritten);
  return {
    es: 1, state: describeState(gl, 'draw-state', name => gl.getParameter(name)),
    targets: Array.from({length: count}, (_, index) => ({
      ...attachment(hasSeveral ? gl.getParameter(GL.DRAW_BUFFER0 + index) : GL.COLOR_ATTACHMENT0, isOverwritten), state,
    })),
    depth: attachment(GL.DEPTH_ATTACHMENT), stencil: attachment(GL.STENCIL_ATTACHMENT),
  };
}

// Uniforms

function wordsOf(numbers, scalar) {
  return Array.from(scalar === 'f' ? new Uint32Array(new Float32Array(numbers).buffer) : new Uint32Array(numbers));
}

function describeSampler(gl, [, , , , target], unit) {
  const active = gl.getParameter(GL.ACTIVE_TEXTURE);
  gl.activeTexture(GL.TEXTURE0 + unit);
  const image = boundTexture(gl, target), sampler = gl instanceof GL && gl.getParameter(GL.SAMPLER_BINDING);
  const ofTexture = name => gl.getTexParameter(target, name);
  const ofSampler = name => sampler && name !== 0x84fe ? gl.getSamplerParameter(sampler, name) : ofTexture(name);
  const described = image && {
    image: sendImage(gl, image), state: {...describeState(gl, 'texture-state', ofTexture), ...describeState(gl, 'sampler-state', ofSampler)},
  };
  gl.activeTexture(active);
  return described;
}

function describeProgram(gl, program) {
  const object = program.shadow?.object ?? program.object, uniforms = [];
  const facts = (program.shadow ?? program).facts ??= {
    uniforms: uniformsOf(gl, object).filter(({name}) => gl.getUniformLocation(object, name)), attributes: attributesOf(gl, object),
    blocks: gl instanceof GL ? listed(gl, object, GL.ACTIVE_UNIFORM_BLOCKS, 'getActiveUniformBlockName') : [],
  };
  for (const {name, type, size} of facts.uniforms) {
    const row = plan.types.get(type), count = row[2] * row[3], given = program.values.get(baseName(name))?.numbers ?? [];
    for (let element = 0; element < size; element++) {
      const numbers = Array.from({length: count}, (_, index) => Number(given[element * count + index] ?? 0));
      uniforms.push({
        name: baseName(name), element: name.endsWith('[0]') ? element : undefined, type,
        words: wordsOf(numbers, String.fromCharCode(row[1])), ...row[4] && describeSampler(gl, row, numbers[0]),
      });
    }
  }
  const blocks = facts.blocks.map((name, index) => {
    const [binding, length] = [GL.UNIFORM_BLOCK_BINDING, GL.UNIFORM_BLOCK_DATA_SIZE].map(key => gl.getActiveUniformBlockParameter(object, index, key));
    const [buffer, start] = [GL.UNIFORM_BUFFER_BINDING, GL.UNIFORM_BUFFER_START].map(key => gl.getIndexedParameter(key, binding));
    return {name, buffer: 'block-' + name.replace(/\W/g, '-'), bytes: sendBytesOnce(readBuffer(gl, buffer, start, length))};
  });
  return {object, facts, members: {program: program.id, uniforms, blocks}};
}

// Vertices

/** Returns the vertices that they lead to, too. */
function describeIndices(gl, type, offset, count) {
  const List = {[GL.UNSIGNED_BYTE]: Uint8Array, [GL.UNSIGNED_SHORT]: Uint16Array}[type] ?? Uint32Array;
  const bytes = readBuffer(gl, gl.getParameter(GL.ELEMENT_ARRAY_BUFFER_BINDING), offset, count * List.BYTES_PER_ELEMENT);
  const restart = gl instanceof GL ? 2 ** (8 * List.BYTES_PER_ELEMENT) - 1 : -1;
  let least = Infinity, greatest = -1;
  for (const index of new List(bytes.buffer)) {
    if (index !== restart) [least, greatest] = [Math.min(least, index), Math.max(greatest, index)];
  }
  return [{type, restart, bytes: sendBytesOnce(bytes)}, greatest < 0 ? [0, 0] : [least, greatest + 1 - least]];
}

function describeColumn(gl, location, scalar, vertices, instances) {
  const ask = name => gl.getVertexAttrib(location, name);
  if (!ask(GL.VERTEX_ATTRIB_ARRAY_ENABLED)) return {words: wordsOf(ask(GL.CURRENT_VERTEX_ATTRIB), scalar)};
  const size = ask(GL.VERTEX_ATTRIB_ARRAY_SIZE), type = ask(GL.VERTEX_ATTRIB_ARRAY_TYPE);
  const divisor = gl instanceof GL || about(gl).extensions.angle_instanced_arrays ? ask(GL.VERTEX_ATTRIB_ARRAY_DIVISOR) : 0;
  const width = [GL.INT_2_10_10_10_REV, GL.UNSIGNED_INT_2_10_10_10_REV].includes(type) ? 4 : size * (TYPE_BYTES[type] ?? 4);
  const stride = ask(GL.VERTEX_ATTRIB_ARRAY_STRIDE) || width, [first, count] = divisor ? [0, Math.ceil(instances / divisor)] : vertices;
  if (count * stride > mode.mostBytes) return void tell('too-large');
  const start = gl.getVertexAttribOffset(location, GL.VERTEX_ATTRIB_ARRAY_POINTER) + first * stride;
  const all = readBuffer(gl, ask(GL.VERTEX_ATTRIB_ARRAY_BUFFER_BINDING), start, count * stride + width);
  const packed = stride === width ? all.subarray(0, count * width) : new Uint8Array(count * width).map((_, index) => all[Math.floor(index / width) * stride + index % width]);
  return {size, type, divisor, first, width, normalized: ask(GL.VERTEX_ATTRIB_ARRAY_NORMALIZED), bytes: sendBytesOnce(packed)};
}

/** With a `type`, `first` is the indices' offset in bytes. */
function describeDraw(gl, mode, first, count, instances = 1, type = 0, draw_id = 0) {
  if (!(count > 0 && instances > 0 && about(gl).program)) return;
  const targets = describeTargets(gl), {object, facts, members} = describeProgram(gl, about(gl).program);
  const [indices, vertices] = type ? describeIndices(gl, type, first, count) : [undefined, [first, count]];
  const attributes = facts.attributes.map(({name, type}) => {
    const [, scalar, , columns] = plan.types.get(type), location = gl.getAttribLocation(object, name);
    const column = (_, index) => describeColumn(gl, location + index, String.fromCharCode(scalar), vertices, instances);
    return {name, type, columns: Array.from({length: location < 0 ? 0 : columns}, column)};
  });
  tell('draw', {mode, first: type ? 0 : first, count, instances, draw_id, indices, least_vertex: vertices[0], attributes, ...targets, ...members});
}

// Hooks

const isCanvasBound = gl => !about(gl).framebuffer;

hookAfter('bindFramebuffer', (gl, [point, framebuffer]) => { if (point !== GL.READ_FRAMEBUFFER) about(gl).framebuffer = framebuffer; });
hookAfter('deleteFramebuffer', (gl, [framebuffer]) => { if (about(gl).framebuffer === framebuffer) about(gl).framebuffer = null; });

const drawing = describe => (gl, call, values) => withShadow(gl, () => {
  if (isCanvasBound(gl)) noteCanvasChange(gl, true);
  if (!mode.isCapturing) return call();
  visit(gl, () => describe(gl, ...values));
  call();
  isInside = true;
  tell(keepErrors(gl) ? 'refused' : 'drawn');
  isInside = false;
});

const each = (count, describe) => { for (let index = 0; index < count; index++) describe(index); };
const draws = {
  drawArrays: (gl, mode, first, count) => describeDraw(gl, mode, first, count),
  drawArraysInstanced: (gl, mode, first, count, instances) => describeDraw(gl, mode, first, count, instances),
  drawElements: (gl, mode, count, type, offset) => describeDraw(gl, mode, offset, count, 1, type),
  drawElementsInstanced: (gl, mode, count, type, offset, instances) => describeDraw(gl, mode, offset, count, instances, type),
  drawRangeElements: (gl, mode, start, end, count, type, offset) => describeDraw(gl, mode, offset, count, 1, type),
  multiDrawArrays: (gl, mode, firsts, f, counts, c, total) => each(total, i => describeDraw(gl, mode, firsts[f + i], counts[c + i], 1, 0, i)),
  multiDrawElements: (gl, mode, counts, c, type, offsets, o, total) =>
    each(total, i => describeDraw(gl, mode, offsets[o + i], counts[c + i], 1, type, i)),
  multiDrawArraysInstanced: (gl, mode, firsts, f, counts, c, instances, n, total) =>
    each(total, i => describeDraw(gl, mode, firsts[f + i], counts[c + i], instances[n + i], 0, i)),
  multiDrawElementsInstanced: (gl, mode, counts, c, type, offsets, o, instances, n, total) =>
    each(total, i => describeDraw(gl, mode, offsets[o + i], counts[c + i], instances[n + i], type, i)),
};

for (const [name, describe] of Object.entries(draws)) hook(name, drawing(describe));

hookAfter('getExtension', (gl, [name], extension) => {
  const {extensions} = about(gl);
  if (!extension || extensions[name.toLowerCase()] === extension) return;
  extensions[name.toLowerCase()] = extension;
  about(gl).unknown = null;
  for (const [name, describe] of Object.entries(draws)) {
    for (const suffix of ['ANGLE', 'WEBGL']) hookOn(extension, name + suffix, drawing(describe), gl);
  }
});

function changing(name, kind, describe) {
  hook(name, (gl, call, values) => {
    if (isCanvasBound(gl) && kind !== 'copy') noteCanvasChange(gl, kind === 'blit');
    if (mode.isCapturing) visit(gl, () => tell(kind, describe(gl, ...values)));
    return call();
  });
}

function describeSource(gl, mask) {
  const colour = gl instanceof GL ? gl.getParameter(GL.READ_BUFFER) : GL.COLOR_ATTACHMENT0;
  return {
    source: describeAttachment(gl, GL.READ_FRAMEBUFFER, mask & GL.COLOR_BUFFER_BIT && colour),
    source_depth: describeAttachment(gl, GL.READ_FRAMEBUFFER, mask & GL.DEPTH_BUFFER_BIT && GL.DEPTH_ATTACHMENT),
  };
}

function describeCopy(gl, target, level, toX, toY, x, y, width, height) {
  const image = boundTexture(gl, target);
  if (image && (target !== GL.TEXTURE_2D || level)) sentImages.delete(image.name);
  if (!image || target !== GL.TEXTURE_2D || level) return {};
  const corners = [x, y, x + width, y + height, toX, toY, toX + width, toY + height];
  return {corners, image: sendImage(gl, image), ...describeSource(gl, GL.COLOR_BUFFER_BIT)};
}

changing('clear', 'clear', (gl, mask) => {
  const isWhole = mask & GL.COLOR_BUFFER_BIT && !gl.isEnabled(GL.SCISSOR_TEST) && gl.getParameter(GL.COLOR_WRITEMASK).every(Boolean);
  return {mask, ...describeTargets(gl, isWhole)};
});
for (const suffix of ['fv', 'iv', 'uiv']) {
  changing('clearBuffer' + suffix, 'clear', (gl, buffer, index, values, start = 0) => {
    const words = wordsOf(Array.from(values).slice(start, start + (buffer === GL.COLOR ? 4 : 1)), suffix[0]);
    return {buffer, index, words, ...describeTargets(gl)};
  });
}
changing('clearBufferfi', 'clear', (gl, buffer, index, depth, stencil) => ({buffer, words: [...wordsOf([depth], 'f'), stencil], ...describeTargets(gl)}));
changing('blitFramebuffer', 'blit', (gl, ...values) => {
  const [mask, filter] = values.slice(8);
  return {corners: values.slice(0, 8), mask, filter, ...describeSource(gl, mask), ...describeTargets(gl)};
});
changing('copyTexSubImage2D', 'copy', describeCopy);

if (canCapture) {
  hookAfter('copyTexImage2D', (gl, [target, level, format, x, y, width, height]) => {
    const image = boundTexture(gl, target);
    if (!image) return;
    noteLevel(image, level, format, [width, height, 1]);
    sentImages.delete(image.name);
    if (mode.isCapturing) visit(gl, () => tell('copy', describeCopy(gl, target, level, 0, 0, x, y, width, height)));
  });
}
