// Plays a scene's sound pass: it draws blocks of samples a little ahead of the scene's time, and queues them to be heard.

// A block is a square of samples, and is the pass's frame, as in SceneLoading's Soundtrack.
const blockSide = 64;
const blockLength = blockSide * blockSide;
const sampleRate = 44100;
// In seconds: how far ahead blocks are queued, and how far sound and picture may drift before the sound jumps.
const soundLead = 0.4;
const soundDrift = 0.1;

class Speaker {
  // `scene` is the sound pass, and `picture` the scene whose controls it shares.
  constructor(scene, picture) {
    Object.assign(this, { scene, picture });
    // Samples are never filtered, so they keep 32 bits on a device that cannot filter those.
    scene.images.find(image => image.name === 'screen').format = 'unfiltered32f';
    this.isOn = false;
    this.queued = new Set();
    // The audio clock's time at scene time 0. Null while nothing plays.
    this.origin = null;
  }

  use(device) {
    device.formats.unfiltered32f = device.gl.getExtension('EXT_color_buffer_float') ? device.gl.RGBA32F : device.gl.RGBA16F;
    this.device = device;
    this.player = null;
  }

  // A browser lets sound begin only after a click.
  setOn(isOn) {
    this.isOn = isOn;
    if (!isOn) return this.stop();
    this.context ??= new AudioContext({ sampleRate });
    this.context.resume();
  }

  block(number) {
    this.player ??= new Player(this.scene, this.device);
    for (const parameter of this.scene.parameters) {
      const twin = this.picture.parameters.find(({ name, isHidden }) => name === parameter.name && !isHidden);
      if (twin?.value.length === parameter.value.length) Object.assign(parameter, { value: twin.value, keys: twin.keys });
    }
    this.player.advance({
      size: [blockSide, blockSide], time: (number * blockLength) / sampleRate, delta: 1 / 60, number,
      date: [2000, 1, 1, 0], pointer: restingPointer(), keyboard: restingKeyboard(),
    });
    const texels = this.player.screen.read();
    const buffer = new AudioBuffer({ numberOfChannels: 2, length: blockLength, sampleRate });
    for (const channel of [0, 1]) {
      // NaN is silence.
      const samples = Float32Array.from({ length: blockLength }, (_, index) => clamp(texels[4 * index + channel] || 0, -1, 1));
      buffer.copyToChannel(samples, channel);
    }
    return buffer;
  }

  stop() {
    for (const source of this.queued) source.stop();
    this.queued.clear();
    this.origin = null;
  }

  follow(time, isPlaying) {
    const { context } = this;
    if (!this.isOn || !isPlaying || context.state !== 'running') return this.stop();
    // What is queued for `currentTime` is heard only after the latency of the output.
    const origin = context.currentTime - (context.outputLatency ?? 0) - time;
    if (this.origin === null || Math.abs(origin - this.origin) > soundDrift) {
      this.stop();
      // On a whole sample, so that each block begins where the one before ends.
      this.origin = Math.round(origin * sampleRate) / sampleRate;
      this.next = 0;
    }
    const now = context.currentTime - this.origin;
    this.next = Math.max(this.next, Math.floor((now * sampleRate) / blockLength));
    for (; this.next * blockLength < (now + soundLead) * sampleRate; this.next++) this.queue(this.next);
  }

  queue(number) {
    const { context } = this;
    const source = new AudioBufferSourceNode(context, { buffer: this.block(number) });
    const start = this.origin + (number * blockLength) / sampleRate;
    const missed = Math.max(0, context.currentTime - start);
    source.onended = () => this.queued.delete(source);
    source.connect(context.destination);
    source.start(start + missed, missed);
    this.queued.add(source);
  }
}
