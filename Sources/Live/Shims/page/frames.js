// Frames and the fixed time step. A frame is one round of animation callbacks, or any other task that draws on a canvas.

/** As for a program: every run starts at the start of 2026. */
const START_DATE = 1767225600000;
/** In one frame, before each moves the clock by a microsecond, so that a page that waits for time to pass goes on. */
const FREE_READINGS = 2000;
/** Before the first frame, this many rounds that draw nothing leave the clock alone. The page may be loading. */
const FREE_ROUNDS = 120;

const realAnimationFrame = requestAnimationFrame.bind(window);
let frame = 0, now = 0, firstTime = 0, readings = 0, idleRounds = 0;
let isInRound = false, isEndQueued = false;
/** The context whose canvas is recorded, those that this frame has drawn on, and the last pixels that were sent. */
let shown = null, drawnOn = new Set(), lastPicture = null;

mode.isCapturing = mode.wantedFrame === 0;

function noteCanvasChange(gl, isDraw) {
  drawnOn.add(gl);
  if (isInRound || isEndQueued || !isDraw) return;
  isEndQueued = true;
  // The canvas is cleared once the page has been shown, so it must be read in this task.
  queueMicrotask(endFrame);
}

function readCanvas(gl) {
  const size = [gl.drawingBufferWidth, gl.drawingBufferHeight, 1];
  return {image: nameOfCanvas(gl), size, bytes: sendBytes(readPixels(gl, null, size))};
}

function sendFrame() {
  if (drawnOn.has(shown) || !lastPicture) {
    visit(shown, () => {
      const names = shown.getExtension('WEBGL_debug_renderer_info');
      const renderer = sendText(shown.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? GL.RENDERER));
      lastPicture = {renderer, ...readCanvas(shown)};
    });
    tell('frame', {number: frame, captured: mode.isCapturing, ...lastPicture});
  } else {
    tell('frame', {number: frame, repeats: true});
  }
}

function endFrame() {
  isEndQueued = false;
  const area = gl => gl.canvas.isConnected ? gl.drawingBufferWidth * gl.drawingBufferHeight : 0;
  const largest = [...drawnOn, shown].filter(Boolean).sort((a, b) => area(b) - area(a))[0];
  if (!largest) return;
  if (!shown || area(largest) > area(shown)) [shown, lastPicture] = [largest, null];
  // A round that draws nothing shows the last picture again, and there is nothing in it to capture.
  const isCaptured = mode.isCapturing && drawnOn.has(shown);
  if (mode.isRecording || isCaptured) sendFrame();
  if (isCaptured) mode.isCapturing = false;
  drawnOn.clear();
  compileIdleEdit();
  if (frame++ === 0) firstTime = now;
  now = Math.max(now, firstTime + frame * mode.step);
  readings = 0;
  if (mode.wantedFrame === NEXT_FRAME) mode.wantedFrame = frame;
  if (mode.wantedFrame === frame) mode.isCapturing = true;
}

// Rounds of callbacks

let callbacks = new Map(), lastCallback = 0, isRoundAsked = false;

function askForRound() {
  if (isRoundAsked) return;
  isRoundAsked = true;
  // With a fixed step Twinshade starts each round, once the page has loaded what it has asked for.
  if (mode.step) tell('ready'); else realAnimationFrame(runRound);
}

function runRound(time) {
  isRoundAsked = false;
  isInRound = true;
  for (const id of [...callbacks.keys()]) {
    const callback = callbacks.get(id);
    callbacks.delete(id);
    try { callback?.(time); } catch (error) { reportError(error); }
  }
  // A callback may draw in a promise's continuation.
  queueMicrotask(() => queueMicrotask(() => {
    isInRound = false;
    if (!shown && !drawnOn.size && ++idleRounds > FREE_ROUNDS) now += mode.step;
    endFrame();
  }));
}

verbs.round = () => runRound(now);

window.requestAnimationFrame = function requestAnimationFrame(callback) {
  callbacks.set(++lastCallback, callback);
  askForRound();
  return lastCallback;
};
window.cancelAnimationFrame = function cancelAnimationFrame(id) { callbacks.delete(id); };

addEventListener('keydown', event => {
  if (event.key !== 'F12' || !mode.takesKey) return;
  event.preventDefault();
  tell('key');
}, true);

// Clocks

function fixClocks() {
  const read = () => (now += ++readings > FREE_READINGS ? 0.001 : 0);
  const date = () => START_DATE + Math.floor(read());
  performance.now = read;
  Date.now = date;
  window.Date = new Proxy(Date, {
    construct: (real, values, made) => Reflect.construct(real, values.length ? values : [date()], made),
    apply: real => new real(date()).toString(),
  });
  // Marsaglia's xorshift, from a fixed seed.
  let state = 2463534242;
  Math.random = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

if (mode.step) fixClocks();
