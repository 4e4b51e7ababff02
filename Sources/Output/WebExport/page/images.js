// Textures: making, copying and reading them, and their mipmaps.

class GPUImage {
  constructor(device, shape, format, extent, hasMipmaps) {
    const gl = device.gl;
    Object.assign(this, { device, gl, shape, format, extent });
    this.bits = { rgba8: 8, srgba8: 8, rgba16f: 16 }[format] ?? 32;
    this.isFloat = format.endsWith('f');
    this.target = { '2d': gl.TEXTURE_2D, cube: gl.TEXTURE_CUBE_MAP, '3d': gl.TEXTURE_3D }[shape];
    this.layers = shape === 'cube' ? 6 : extent[2];
    this.levels = hasMipmaps ? 32 - Math.clz32(Math.max(...extent)) : 1;
    this.hasStaleMipmaps = true;
    const largest = gl.getParameter(shape === '3d' ? gl.MAX_3D_TEXTURE_SIZE : gl.MAX_TEXTURE_SIZE);
    if (Math.max(...extent) > largest) throw new Error(`An image is wider than this device's ${largest} texels.`);
    this.texture = gl.createTexture();
    this.bind();
    const storage = [this.target, this.levels, device.formats[format]];
    if (shape === '3d') gl.texStorage3D(...storage, ...extent);
    else gl.texStorage2D(...storage, extent[0], extent[1]);
  }

  // On a unit that no pass uses.
  bind() {
    this.gl.activeTexture(this.gl.TEXTURE0 + this.device.spareUnit);
    this.gl.bindTexture(this.target, this.texture);
  }

  release() {
    this.gl.deleteTexture(this.texture);
    this.gl.deleteRenderbuffer(this.samples ?? null);
  }

  // Draws then go into four samples for each texel, and must be resolved.
  addSamples() {
    const gl = this.gl;
    this.samples = gl.createRenderbuffer();
    gl.bindRenderbuffer(gl.RENDERBUFFER, this.samples);
    gl.renderbufferStorageMultisample(gl.RENDERBUFFER, 4, this.device.formats[this.format], this.extent[0], this.extent[1]);
  }

  attachSamples(use) {
    const gl = this.gl;
    gl.framebufferRenderbuffer(use, this.format === 'depth' ? gl.DEPTH_STENCIL_ATTACHMENT : gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, this.samples);
  }

  attachSamplesAlone(use) {
    const gl = this.gl;
    for (const point of [gl.COLOR_ATTACHMENT0, gl.DEPTH_STENCIL_ATTACHMENT]) gl.framebufferTexture2D(use, point, gl.TEXTURE_2D, null, 0);
    this.attachSamples(use);
  }

  resolve() {
    const gl = this.gl;
    const [width, height] = this.extent;
    this.attachSamplesAlone(gl.READ_FRAMEBUFFER);
    this.attachAlone(gl.DRAW_FRAMEBUFFER);
    gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, this.format === 'depth' ? gl.DEPTH_BUFFER_BIT : gl.COLOR_BUFFER_BIT, gl.NEAREST);
  }
  hasExtent(extent) { return extent.every((side, axis) => side === this.extent[axis]); }
  faceTarget(layer) { return this.shape === 'cube' ? this.gl.TEXTURE_CUBE_MAP_POSITIVE_X + layer : this.target; }

  // Makes one layer the colour, or the depth, of the framebuffer for reading or for drawing.
  attach(use, layer = 0, level = 0) {
    const gl = this.gl;
    if (this.format === 'depth') return gl.framebufferTexture2D(use, gl.DEPTH_STENCIL_ATTACHMENT, this.target, this.texture, 0);
    gl.framebufferTexture2D(use, gl.DEPTH_STENCIL_ATTACHMENT, gl.TEXTURE_2D, null, 0);
    if (this.shape === '3d') gl.framebufferTextureLayer(use, gl.COLOR_ATTACHMENT0, this.texture, level, layer);
    else gl.framebufferTexture2D(use, gl.COLOR_ATTACHMENT0, this.faceTarget(layer), this.texture, level);
  }

  attachAlone(use, layer = 0) {
    this.gl.framebufferTexture2D(use, this.gl.COLOR_ATTACHMENT0, this.gl.TEXTURE_2D, null, 0);
    this.attach(use, layer);
  }

  // `source` is texels, or an element in which the layers lie one under another.
  write(source) {
    const gl = this.gl;
    const [width, height] = this.extent;
    const type = source instanceof Float32Array ? gl.FLOAT : gl.UNSIGNED_BYTE;
    this.bind();
    this.hasStaleMipmaps = true;
    if (this.shape === '3d') return gl.texSubImage3D(this.target, 0, 0, 0, 0, ...this.extent, gl.RGBA, type, source);
    for (let layer = 0; layer < this.layers; layer++) {
      gl.pixelStorei(gl.UNPACK_SKIP_ROWS, layer * height);
      gl.texSubImage2D(this.faceTarget(layer), 0, 0, 0, width, height, gl.RGBA, type, source);
    }
    gl.pixelStorei(gl.UNPACK_SKIP_ROWS, 0);
  }

  read() {
    const gl = this.gl;
    const [width, height] = this.extent;
    const texels = new (this.isFloat ? Float32Array : Uint8Array)(4 * width * height * this.layers);
    for (let layer = 0; layer < this.layers; layer++) {
      this.attachAlone(gl.READ_FRAMEBUFFER, layer);
      const type = this.isFloat ? gl.FLOAT : gl.UNSIGNED_BYTE;
      gl.readPixels(0, 0, width, height, gl.RGBA, type, texels, 4 * width * height * layer);
    }
    return texels;
  }

  clear(colour) {
    const gl = this.gl;
    this.device.setState(plainState, false);
    const fill = () => (this.format === 'depth' ? gl.clearBufferfi(gl.DEPTH_STENCIL, 0, 1, 0) : gl.clearBufferfv(gl.COLOR, 0, colour));
    for (let layer = 0; layer < this.layers; layer++) {
      this.attachAlone(gl.DRAW_FRAMEBUFFER, layer);
      fill();
    }
    if (this.samples) {
      this.attachSamplesAlone(gl.DRAW_FRAMEBUFFER);
      fill();
    }
    this.hasStaleMipmaps = true;
  }

  // As much of the other as fits, from the bottom left.
  copy(other, flips = false) {
    const gl = this.gl;
    const [width, height] = this.extent.map((side, axis) => Math.min(side, other.extent[axis]));
    const mask = this.format === 'depth' ? gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT : gl.COLOR_BUFFER_BIT;
    const rows = flips ? [height, 0] : [0, height];
    for (let layer = 0; layer < this.layers; layer++) {
      other.attachAlone(gl.READ_FRAMEBUFFER, layer);
      this.attachAlone(gl.DRAW_FRAMEBUFFER, layer);
      gl.blitFramebuffer(0, 0, width, height, 0, rows[0], width, rows[1], mask, gl.NEAREST);
    }
    this.hasStaleMipmaps = true;
  }

  refreshMipmaps(isExact) {
    if (!this.hasStaleMipmaps || this.levels === 1) return;
    this.hasStaleMipmaps = false;
    if (isExact) return this.makeExactMipmaps();
    this.bind();
    this.gl.generateMipmap(this.target);
  }

  // Each layer of each level is drawn from copies of the one or two layers above it.
  makeExactMipmaps() {
    const { gl, device } = this;
    const extentOf = level => this.extent.map(side => Math.max(side >> level, 1));
    const program = device.program('full-screen.vert', 'mipmap.frag');
    const copies = [0, 1].map(() => new GPUImage(device, '2d', this.format, [this.extent[0], this.extent[1], 1], false));
    const sampling = { filter: 'nearest', wrap: 'clamp' };
    for (let level = 1; level < this.levels; level++) {
      const large = extentOf(level - 1);
      const small = extentOf(level);
      for (let layer = 0; layer < (this.shape === 'cube' ? 6 : small[2]); layer++) {
        const odd = large[2] & 1 ? Math.floor(((2 * layer + 1) * 128) / small[2]) : 0;
        const steps = large[2] === small[2] ? 256 * layer : 512 * layer + 128 + odd;
        copies.forEach((copy, index) => {
          const source = this.shape === '3d' ? Math.min((steps >> 8) + index, large[2] - 1) : layer;
          this.attach(gl.READ_FRAMEBUFFER, source, level - 1);
          copy.bind();
          gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 0, 0, large[0], large[1]);
        });
        this.attach(gl.DRAW_FRAMEBUFFER, layer, level);
        gl.viewport(0, 0, small[0], small[1]);
        device.setState(plainState, false);
        const values = { large: large.slice(0, 2), small: small.slice(0, 2), depthSteps: [steps & 255], bits: [this.bits], zero: [0] };
        device.draw(program, name => values[name], name => ({ image: copies[+(name === 'far')], sampling }), 'full-screen', 1);
      }
    }
    copies.forEach(copy => copy.release());
  }
}
