// Programs and reloading. As in the preloaded library, an edit is linked as a shadow program that is bound around each
// draw. Asking WebGL for a uniform is slow, so values are noted as the page sets them.

/** By WebGLProgram, by id, and for each uniform's location, the program and the name. */
const programs = new WeakMap(), programsByID = new Map(), locations = new WeakMap();
const waitingEdits = new Set();
let linkCount = 0;

function forgetLink(program) {
  if (!program?.id) return;
  tell('deleted', {program: program.id});
  programsByID.delete(program.id);
  waitingEdits.delete(program);
}

function watchPrograms() {
  const bindings = new WeakMap();
  hookAfter('bindAttribLocation', (gl, [object, location, name]) => {
    if (object) bindings.set(object, [...bindings.get(object) ?? [], [location, name]]);
  });
  hookAfter('linkProgram', (gl, [object]) => {
    const shaders = gl.getAttachedShaders(object)?.map(shader => ({
      stage: gl.getShaderParameter(shader, GL.SHADER_TYPE), text: sendText(gl.getShaderSource(shader) ?? ''),
    }));
    if (!shaders) return;
    forgetLink(programs.get(object));
    const program = {gl, object, id: ++linkCount, values: new Map(), bindings: bindings.get(object) ?? [], shadow: null};
    programs.set(object, program);
    programsByID.set(program.id, program);
    if (about(gl).program?.object === object) about(gl).program = program;
    tell('program', {program: program.id, es: 1, shaders});
  });
  hookAfter('useProgram', (gl, [object]) => { about(gl).program = programs.get(object) ?? null; });
  hookAfter('deleteProgram', (gl, [object]) => {
    if (about(gl).program?.object !== object) forgetLink(programs.get(object));
  });
  hookAfter('uniformBlockBinding', (gl, [object]) => { if (programs.has(object)) programs.get(object).hasNewValues = true; });
  hook('getUniformLocation', (gl, call, [object, name]) => {
    const program = programs.get(object);
    // A uniform that the shader does not use gets a stand-in for its location, so that an edit can have its value.
    const real = call(), location = real ?? (mode.isReloading && program ? Object.create(WebGLUniformLocation.prototype) : null);
    const [, base, element] = /^(.*?)(?:\[(\d+)\])?$/s.exec(name);
    if (location && program) locations.set(location, {program, base, element: Number(element ?? 0), isSpare: !real});
    return location;
  });
  for (const name of Object.getOwnPropertyNames(GL.prototype)) watchSetter(name);
}

function watchSetter(name) {
  const parts = /^uniform(Matrix)?(\d)(?:x(\d))?(f|i|ui)(v?)$/.exec(name);
  if (!parts) return;
  const [, isMatrix, columns, rows = columns, , isList] = parts;
  const size = isMatrix ? columns * rows : Number(columns), setter = isList ? name : name + 'v', first = isMatrix ? 2 : 1;
  hook(name, (gl, call, values) => {
    const known = locations.get(values[0]);
    if (!known) return call();
    const {program, base, element} = known;
    if (!program.values.has(base)) program.values.set(base, {setter, numbers: []});
    const {numbers} = program.values.get(base);
    const given = isList ? values[first] : values, start = isList ? values[first + 1] ?? 0 : 1;
    const count = !isList ? size : values[first + 2] || (given?.length ?? 0) - start;
    for (let index = 0; index < count; index++) {
      const cell = index % size, turned = index - cell + cell % rows * columns + Math.floor(cell / rows);
      numbers[element * size + index] = given[start + (isMatrix && values[1] ? turned : index)];
    }
    program.hasNewValues = true;
    if (known.isSpare) values[0] = null;
    return call();
  });
}

if (mode.isReloading || mode.wantedFrame !== NO_FRAME) watchPrograms();

// Shadows

function listed(gl, object, count, getter) {
  return Array.from({length: gl.getProgramParameter(object, count) ?? 0}, (_, index) => gl[getter](object, index));
}

const uniformsOf = (gl, object) => listed(gl, object, GL.ACTIVE_UNIFORMS, 'getActiveUniform');
const attributesOf = (gl, object) => listed(gl, object, GL.ACTIVE_ATTRIBUTES, 'getActiveAttrib');
const baseName = name => name.replace(/\[0\]$/, '');

/** With the shadow bound. `check` is called after each value, and says whether WebGL took it. */
function copyValues({gl, object, shadow, values}, check) {
  const fed = {};
  for (const [name, {setter, numbers}] of values) {
    if (!shadow.locations.has(name)) shadow.locations.set(name, gl.getUniformLocation(shadow.object, name));
    const location = shadow.locations.get(name), list = Array.from(numbers, number => Number(number ?? 0));
    if (!location) continue;
    if (setter.includes('Matrix')) gl[setter](location, false, list); else gl[setter](location, list);
    if (check && !(fed[name] = check())) shadow.locations.set(name, null);
  }
  for (const [from, to] of shadow.blocks) {
    gl.uniformBlockBinding(shadow.object, to, gl.getActiveUniformBlockParameter(object, from, GL.UNIFORM_BLOCK_BINDING));
  }
  return fed;
}

function linkShadow(program, stages, report) {
  const {gl} = program, object = gl.createProgram();
  for (let index = 0; 2 * index < stages.length; index++) {
    const shader = gl.createShader(Number(stages[2 * index]));
    gl.shaderSource(shader, stages[2 * index + 1]);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, GL.COMPILE_STATUS)) report.logs.push([index, sendText(gl.getShaderInfoLog(shader))]);
    gl.attachShader(object, shader);
    gl.deleteShader(shader);
  }
  const active = attributesOf(gl, program.object).map(({name}) => [gl.getAttribLocation(program.object, name), name]);
  for (const [location, name] of [...program.bindings, ...active]) if (location >= 0) gl.bindAttribLocation(object, location, name);
  if (!report.logs.length) gl.linkProgram(object);
  if (report.logs.length || !gl.getProgramParameter(object, GL.LINK_STATUS)) {
    if (!report.logs.length) report.link_log = sendText(gl.getProgramInfoLog(object));
    gl.deleteProgram(object);
    return false;
  }
  const names = gl instanceof GL ? listed(gl, program.object, GL.ACTIVE_UNIFORM_BLOCKS, 'getActiveUniformBlockName') : [];
  const blocks = names.map((name, from) => [from, gl.getUniformBlockIndex(object, name)]).filter(([, to]) => to !== GL.INVALID_INDEX);
  gl.deleteProgram(program.shadow?.object ?? null);
  program.shadow = {object, blocks, locations: new Map()};
  return true;
}

/** What Twinshade needs to say which of the edit's uniforms and attributes get nothing. */
function describeInterface(program, isDrawn) {
  const {gl, object, shadow} = program;
  const names = of => uniformsOf(gl, of).filter(({name, type}) => !plan.types.get(type)?.[4] && gl.getUniformLocation(of, name))
    .map(({name}) => baseName(name));
  const unfed = of => attributesOf(gl, of).map(({name}) => name).filter(name => {
    const location = gl.getAttribLocation(of, name);
    return isDrawn && location >= 0 && !gl.getVertexAttrib(location, GL.VERTEX_ATTRIB_ARRAY_ENABLED);
  });
  const bound = gl.getParameter(GL.CURRENT_PROGRAM);
  gl.useProgram(shadow.object);
  takeErrors(gl);
  const fed = copyValues(program, () => takeErrors(gl).length === 0);
  gl.useProgram(bound);
  const blocks = of => gl instanceof GL ? listed(gl, of, GL.ACTIVE_UNIFORM_BLOCKS, 'getActiveUniformBlockName') : [];
  const new_blocks = blocks(shadow.object).filter(name => !blocks(object).includes(name));
  return {fed, new_blocks, uniforms: names(shadow.object), old_uniforms: names(object), unfed: unfed(shadow.object), old_unfed: unfed(object)};
}

function compileEdit(program, isDrawn) {
  const {gl, object, edit: [revision, ...stages]} = program;
  waitingEdits.delete(program);
  visit(gl, () => {
    const report = {program: program.id, revision: Number(revision), drawn: isDrawn, logs: []};
    if (!gl.getProgramParameter(object, GL.LINK_STATUS)) report.obstacle = 'unlinked';
    if (gl instanceof GL && gl.getProgramParameter(object, GL.TRANSFORM_FEEDBACK_VARYINGS)) report.obstacle = 'feedback';
    report.ok = !report.obstacle && linkShadow(program, stages, report);
    tell('reloaded', {...report, ...report.ok && describeInterface(program, isDrawn)});
  });
}

verbs.replace = (id, ...edit) => {
  const program = programsByID.get(Number(id));
  if (!program) return;
  Object.assign(program, {edit, framesWaited: 0});
  waitingEdits.add(program);
  // A page that draws only when something happens has no frame to compile it in.
  if (!callbacks.size) setTimeout(() => waitingEdits.has(program) && compileEdit(program, false), 100);
};

function compileIdleEdit() {
  const idle = [...waitingEdits].filter(program => program.framesWaited++ > 0)[0];
  if (idle) compileEdit(idle, false);
}

/** Makes a draw with the shadow of the current program, if it has one. */
function withShadow(gl, draw) {
  const {program} = about(gl);
  if (waitingEdits.has(program)) compileEdit(program, true);
  if (!program?.shadow) return draw();
  isInside = true;
  gl.useProgram(program.shadow.object);
  if (program.hasNewValues) copyValues(program);
  isInside = program.hasNewValues = false;
  try {
    return draw();
  } finally {
    isInside = true;
    gl.useProgram(program.object);
    isInside = false;
  }
}
