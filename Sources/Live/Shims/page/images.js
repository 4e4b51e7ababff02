// Textures, renderbuffers, canvases and buffers, for a capture. WebGL does not tell a texture's size or format, and
// WebGL 1 cannot read a buffer, so those are noted as the page gives them.

const canCapture = mode.wantedFrame !== NO_FRAME || mode.takesKey;
const images = new WeakMap(), bufferCopies = new WeakMap(), sentImages = new Set();
const HALF_FLOAT_OES = 0x8d61, CUBE_FACES = 6;
let imageCount = 0;

const isFace = target => target >= GL.TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL.TEXTURE_CUBE_MAP_NEGATIVE_Z;
const transferOf = format => plan.formats.get(format)?.slice(1) ?? [GL.RGBA, GL.UNSIGNED_BYTE, 4];
const nameOfCanvas = gl => `window-${about(gl).number}`;

function imageOf(gl, object) {
  const kind = object instanceof WebGLTexture ? 'texture' : 'renderbuffer';
  if (!images.has(object)) images.set(object, {name: `${kind}-${++imageCount}-${about(gl).number}`, sizes: [], samples: 0});
  return images.get(object);
}

function boundTexture(gl, face) {
  const target = isFace(face) ? GL.TEXTURE_CUBE_MAP : face;
  const binding = [...plan.types.values()].find(row => row[4] === target)?.[5];
  const texture = binding && gl.getParameter(binding);
  return texture && Object.assign(imageOf(gl, texture), {target, object: texture});
}

/** WebGL 1 gives a format without its size, and then a type. */
function sizedFormat(format, type) {
  const floats = {[GL.RGBA]: [GL.RGBA32F, GL.RGBA16F], [GL.RGB]: [GL.RGB32F, GL.RGB16F], [GL.LUMINANCE]: [0x8818, 0x881e]}[format];
  if (floats && type === GL.FLOAT) return floats[0];
  return floats && (type === HALF_FLOAT_OES || type === GL.HALF_FLOAT) ? floats[1] : format;
}

/** Texels that no framebuffer can read, as a shim sends them: in four channels, with luminance in red. */
function expanded(gl, format, data, [width, height]) {
  const places = {[GL.LUMINANCE]: [0], [GL.ALPHA]: [3], [GL.LUMINANCE_ALPHA]: [0, 3], [GL.RGB]: [0, 1, 2]}[format];
  const isFloat = data instanceof Float32Array;
  if (!places || !(isFloat || (data instanceof Uint8Array && format !== GL.RGB))) return null;
  const alignment = isFloat ? 1 : gl.getParameter(GL.UNPACK_ALIGNMENT), isFlipped = gl.getParameter(GL.UNPACK_FLIP_Y_WEBGL);
  const rowLength = Math.ceil(width * places.length / alignment) * alignment;
  const texels = new data.constructor(4 * width * height).map((_, index) => index % 4 < 3 ? 0 : isFloat ? 1 : 255);
  for (let texel = 0; texel < width * height; texel++) {
    const row = Math.floor(texel / width), start = (isFlipped ? height - 1 - row : row) * rowLength + texel % width * places.length;
    places.forEach((place, channel) => { texels[4 * texel + place] = data[start + channel]; });
  }
  return texels;
}

function noteLevel(image, level, format, size) {
  image.sizes[level] = image.target === GL.TEXTURE_CUBE_MAP ? [size[0], size[1], CUBE_FACES] : size;
  if (level === 0) image.format = format;
  else image.isGenerated = false;
}

function noteLevels(image, count) {
  for (let level = 1; level < count && image.sizes[0]; level++) {
    image.sizes[level] = image.sizes[0].map((side, axis) => axis < 2 || image.target === GL.TEXTURE_3D ? Math.max(1, side >> level) : side);
  }
}

function watchImages() {
  const upload = (name, note) => hookAfter(name, (gl, [target, ...values]) => {
    const image = boundTexture(gl, target);
    if (!image) return;
    image.texels = null;
    note?.(image, values, gl);
    sentImages.delete(image.name);
  });
  upload('texImage2D', (image, [level, internal, ...rest], gl) => {
    const source = rest.length === 3 && rest[2], [format, type, data] = source ? rest : rest.slice(3);
    const sides = ['video', 'natural', 'display'].map(kind => [source[kind + 'Width'], source[kind + 'Height']]).find(([width]) => width);
    noteLevel(image, level, sizedFormat(internal, type), [...source ? sides ?? [source.width, source.height] : rest.slice(0, 2), 1]);
    if (level === 0 && image.target === GL.TEXTURE_2D) image.texels = expanded(gl, format, data, image.sizes[0]);
  });
  for (const name of ['texImage3D', 'compressedTexImage3D']) upload(name, (image, [level, format, ...size]) => noteLevel(image, level, format, size.slice(0, 3)));
  upload('compressedTexImage2D', (image, [level, format, width, height]) => noteLevel(image, level, format, [width, height, 1]));
  for (const name of ['texStorage2D', 'texStorage3D']) {
    upload(name, (image, [levels, format, width, height, depth = 1]) => {
      noteLevel(image, 0, format, [width, height, depth]);
      noteLevels(image, levels);
    });
  }
  for (const name of ['texSubImage2D', 'texSubImage3D', 'compressedTexSubImage2D', 'compressedTexSubImage3D', 'copyTexSubImage3D']) upload(name);
  hookAfter('generateMipmap', (gl, [target]) => {
    const image = boundTexture(gl, target);
    if (!image?.sizes[0]) return;
    if (image.sizes.length === 1) noteLevels(image, 32 - Math.clz32(Math.max(image.sizes[0][0], image.sizes[0][1])));
    image.isGenerated = true;
    if (mode.isCapturing) tell('mipmaps', {image: image.name});
    sentImages.delete(image.name);
  });
  for (const name of ['renderbufferStorage', 'renderbufferStorageMultisample']) {
    hookAfter(name, (gl, values) => {
      const object = gl.getParameter(GL.RENDERBUFFER_BINDING), [format, width, height] = values.slice(-3);
      if (!object) return;
      const samples = values.length === 5 ? values[1] : 0;
      sentImages.delete(Object.assign(imageOf(gl, object), {target: GL.RENDERBUFFER, object, format, samples, sizes: [[width, height, 1]]}).name);
    });
  }
}

function watchBuffers() {
  const bound = (gl, target) => gl.getParameter(target === GL.ARRAY_BUFFER ? GL.ARRAY_BUFFER_BINDING : GL.ELEMENT_ARRAY_BUFFER_BINDING);
  const bytesOf = data => typeof data === 'number' || !ArrayBuffer.isView(data) ? new Uint8Array(data) : asBytes(data);
  const watch = (name, note) => hookOn(WebGLRenderingContext.prototype, name, (gl, call, [target, ...values]) => {
    call();
    if (bound(gl, target)) note(bound(gl, target), ...values);
  });
  watch('bufferData', (buffer, data) => bufferCopies.set(buffer, bytesOf(data).slice()));
  watch('bufferSubData', (buffer, offset, data) => {
    const copy = bufferCopies.get(buffer), bytes = bytesOf(data);
    if (offset >= 0 && offset + bytes.length <= copy?.length) copy.set(bytes, offset);
  });
}

if (canCapture) {
  watchImages();
  watchBuffers();
}

// Reading

/** What lies beyond the buffer's end is zero. */
function readBuffer(gl, buffer, offset, length) {
  const bytes = new Uint8Array(length);
  if (!(gl instanceof GL)) bytes.set(bufferCopies.get(buffer)?.subarray(offset, offset + length) ?? []);
  if (!(gl instanceof GL) || !buffer) return bytes;
  const before = gl.getParameter(GL.COPY_READ_BUFFER_BINDING);
  gl.bindBuffer(GL.COPY_READ_BUFFER, buffer);
  const held = Math.min(length, gl.getBufferParameter(GL.COPY_READ_BUFFER, GL.BUFFER_SIZE) - offset);
  if (held > 0) gl.getBufferSubData(GL.COPY_READ_BUFFER, offset, bytes, 0, held);
  gl.bindBuffer(GL.COPY_READ_BUFFER, before);
  return bytes;
}

/** `attach` is called for each layer, with a framebuffer of our own bound. With none, the canvas is read. */
function readPixels(gl, attach, [width, height, layers], [format, type, texelBytes] = transferOf(GL.RGBA8)) {
  const isNew = gl instanceof GL, point = isNew ? GL.READ_FRAMEBUFFER : GL.FRAMEBUFFER;
  const packing = [GL.PACK_ALIGNMENT, ...isNew ? [GL.PACK_ROW_LENGTH, GL.PACK_SKIP_ROWS, GL.PACK_SKIP_PIXELS] : []];
  const saved = packing.map(name => gl.getParameter(name));
  const before = gl.getParameter(isNew ? GL.READ_FRAMEBUFFER_BINDING : GL.FRAMEBUFFER_BINDING);
  const packBuffer = isNew && gl.getParameter(GL.PIXEL_PACK_BUFFER_BINDING), framebuffer = attach && gl.createFramebuffer();
  for (const name of packing) gl.pixelStorei(name, Number(name === GL.PACK_ALIGNMENT));
  if (packBuffer) gl.bindBuffer(GL.PIXEL_PACK_BUFFER, null);
  gl.bindFramebuffer(point, framebuffer);
  const List = {[GL.FLOAT]: Float32Array, [GL.INT]: Int32Array, [GL.UNSIGNED_INT]: Uint32Array}[type] ?? Uint8Array;
  const length = width * height * texelBytes / List.BYTES_PER_ELEMENT, texels = new List(length * layers);
  for (let layer = 0; layer < layers; layer++) {
    attach?.(point, layer);
    gl.readPixels(0, 0, width, height, format, type, texels.subarray(layer * length, (layer + 1) * length));
  }
  gl.bindFramebuffer(point, before);
  gl.deleteFramebuffer(framebuffer);
  if (packBuffer) gl.bindBuffer(GL.PIXEL_PACK_BUFFER, packBuffer);
  packing.forEach((name, index) => gl.pixelStorei(name, saved[index]));
  return texels;
}

/** Undefined if WebGL will not give the texels. */
function sendLevel(gl, image, level) {
  const {target, object, sizes} = image, transfer = transferOf(image.format), COLOUR = GL.COLOR_ATTACHMENT0;
  if (level === 0 && image.texels) return sendBytes(image.texels);
  if (transfer[0] === GL.DEPTH_COMPONENT || image.samples) return;
  if (sizes[level].reduce((product, side) => product * side, transfer[2]) > mode.mostBytes) return void tell('too-large');
  if (transfer[1] === GL.FLOAT && gl instanceof GL) gl.getExtension('EXT_color_buffer_float');
  takeErrors(gl);
  const texels = readPixels(gl, (point, layer) => {
    if (target === GL.RENDERBUFFER) gl.framebufferRenderbuffer(point, COLOUR, target, object);
    else if (target === GL.TEXTURE_2D) gl.framebufferTexture2D(point, COLOUR, target, object, level);
    else if (target === GL.TEXTURE_CUBE_MAP) gl.framebufferTexture2D(point, COLOUR, GL.TEXTURE_CUBE_MAP_POSITIVE_X + layer, object, level);
    else gl.framebufferTextureLayer(point, COLOUR, object, level, layer);
  }, sizes[level], transfer);
  return takeErrors(gl).length ? undefined : sendBytes(texels);
}

/** Returns its name, and first sends it if it has not been sent since it last changed. */
function sendImage(gl, image, isOverwritten) {
  if (sentImages.has(image.name)) return image.name;
  sentImages.add(image.name);
  const isSkipped = isOverwritten && image.sizes.length === 1 && image.sizes[0][2] === 1;
  // WebGL 1 can read the first level alone.
  const generated = image.isGenerated && (!(gl instanceof GL) || Boolean(image.texels));
  const levels = image.sizes.map((size, level) => ({size, bytes: isSkipped || (generated && level) ? undefined : sendLevel(gl, image, level)}));
  tell('image', {image: image.name, target: image.target, format: image.format, samples: image.samples, levels, generated});
  return image.name;
}

function sendCanvas(gl, isDepth) {
  const name = nameOfCanvas(gl) + (isDepth ? '-depth' : '');
  if (sentImages.has(name)) return name;
  sentImages.add(name);
  const {alpha, preserveDrawingBuffer} = gl.getContextAttributes(), size = [gl.drawingBufferWidth, gl.drawingBufferHeight, 1];
  const bytes = preserveDrawingBuffer && !isDepth ? sendBytes(readPixels(gl, null, size)) : undefined;
  const format = isDepth ? GL.DEPTH24_STENCIL8 : alpha ? GL.RGBA8 : GL.RGB8;
  const samples = gl.getContextAttributes().antialias ? 4 : 0;
  tell('image', {image: name, target: 0, format, samples, levels: [{size, bytes}], blank: !preserveDrawingBuffer});
  return name;
}

/** `point` is the framebuffer that is drawn or the one that is read. */
function describeAttachment(gl, point, attachment, isOverwritten) {
  const ask = (name, at = attachment) => gl.getFramebufferAttachmentParameter(gl instanceof GL ? point : GL.FRAMEBUFFER, at, name);
  const isColour = attachment !== GL.DEPTH_ATTACHMENT && attachment !== GL.STENCIL_ATTACHMENT;
  if (!attachment) return {};
  if (!gl.getParameter(point === GL.READ_FRAMEBUFFER && gl instanceof GL ? GL.READ_FRAMEBUFFER_BINDING : GL.FRAMEBUFFER_BINDING)) {
    const isThere = isColour || gl.getContextAttributes()[attachment === GL.DEPTH_ATTACHMENT ? 'depth' : 'stencil'];
    return isThere ? {image: sendCanvas(gl, !isColour)} : {};
  }
  // To WebGL 1 a packed attachment is neither of its parts.
  const points = isColour || gl instanceof GL ? [attachment] : [attachment, GL.DEPTH_STENCIL_ATTACHMENT];
  const at = points.find(at => ask(GL.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, at));
  if (!at) return {};
  const image = imageOf(gl, ask(GL.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, at)), name = sendImage(gl, image, isOverwritten);
  if (image.target === GL.RENDERBUFFER) return {image: name};
  const face = ask(GL.FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE, at);
  const layer = face ? face - GL.TEXTURE_CUBE_MAP_POSITIVE_X : gl instanceof GL ? ask(GL.FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER, at) : 0;
  return {image: name, level: ask(GL.FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL, at), layer};
}
