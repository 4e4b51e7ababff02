// The arithmetic of a scene's graph, and its keyframes. Both follow SceneModel.

const roundAway = x => Math.sign(x) * Math.round(Math.abs(x));
const clamp = (x, least, greatest) => Math.min(Math.max(x, least), greatest);

const operations = {
  '+': (a, b) => a + b, '-': (a, b) => a - b, '*': (a, b) => a * b, '/': (a, b) => a / b,
  '==': (a, b) => +(a === b), '!=': (a, b) => +(a !== b),
  '<': (a, b) => +(a < b), '<=': (a, b) => +(a <= b), '>': (a, b) => +(a > b), '>=': (a, b) => +(a >= b),
  '&&': (a, b) => +(a !== 0 && b !== 0), '||': (a, b) => +(a !== 0 || b !== 0),
  min: Math.min, max: Math.max, pow: Math.pow, floor: Math.floor, ceil: Math.ceil, abs: Math.abs,
  sqrt: Math.sqrt, log2: Math.log2, sin: Math.sin, cos: Math.cos, round: roundAway, clamp,
  mod: (a, b) => a - b * Math.floor(a / b),
  select: (condition, a, b) => (condition !== 0 ? a : b),
};

// `moment` has the host's values, the parameters and the images, each by name.
function evaluate(expression, moment) {
  if (typeof expression === 'number') return expression;
  const [kind, name, index] = expression;
  switch (kind) {
    case 'host': return moment.host[name];
    case 'parameter': return moment.parameters.get(name)[index];
    case 'extent': return moment.images.get(name)?.extent[index] ?? 0;
    case 'bits': return moment.images.get(name)?.bits ?? 0;
    default: return operations[kind](...expression.slice(1).map(operand => evaluate(operand, moment)));
  }
}

function bounceOut(t) {
  if (t < 4 / 11) return (121 * t * t) / 16;
  if (t < 8 / 11) return (363 * t * t - 396 * t + 136) / 40;
  if (t < 9 / 10) return (21780 * t * t - 35442 * t + 16061) / 1805;
  return (270 * t * t - 513 * t + 268) / 25;
}

const easings = {
  linear: t => t,
  sine: t => 1 - Math.cos((t * Math.PI) / 2),
  quad: t => t ** 2, cubic: t => t ** 3, quart: t => t ** 4, quint: t => t ** 5,
  expo: t => 2 ** (10 * (t - 1)),
  circ: t => 1 - Math.sqrt(1 - t * t),
  back: t => t ** 3 - t * Math.sin(t * Math.PI),
  elastic: t => Math.sin(6.5 * Math.PI * t) * 2 ** (10 * (t - 1)),
  bounce: t => 1 - bounceOut(1 - t),
};

function ease(name, t) {
  if (t <= 0 || t >= 1) return t >= 1 ? 1 : 0;
  const easeIn = easings[name.split('-')[0]];
  if (name.endsWith('-in-out')) return t < 0.5 ? easeIn(2 * t) / 2 : 1 - easeIn(2 - 2 * t) / 2;
  return name.endsWith('-out') ? 1 - easeIn(1 - t) : easeIn(t);
}

const isWhole = parameter => parameter.scalar !== 'float' && parameter.scalar !== 'double';
const withinRange = (parameter, value) => (parameter.range ? value.map(x => clamp(x, ...parameter.range)) : value);

// An event is on if it has been pressed, or if one of its true keys lies after `since` and up to `time`.
function eventValue({ keys = [], value }, since, time) {
  return [+(value[0] !== 0 || keys.some(key => key.value[0] !== 0 && key.time > since + 1e-9 && key.time <= time + 1e-9))];
}

function keyedValue(parameter, time) {
  const keys = parameter.keys;
  const next = keys.filter(key => key.time <= time + 1e-9).length;
  if (next === 0 || next === keys.length) return keys[Math.max(0, next - 1)].value;
  const from = keys[next - 1];
  const to = keys[next];
  const t = ease(to.easing, (time - from.time) / (to.time - from.time));
  if (t === 0 || parameter.scalar === 'bool' || parameter.choices) return from.value;
  // A track that ends where it began is a loop, and its ends are each other's neighbours.
  const isLoop = keys.length > 2 && keys[0].value.every((x, i) => x === keys.at(-1).value[i]);
  const before = keys[next - 2] ?? (isLoop ? keys.at(-2) : from);
  const after = keys[next + 1] ?? (isLoop ? keys[1] : to);
  const weights = to.isSpline
    ? [((2 - t) * t - 1) * t, (3 * t - 5) * t * t + 2, ((4 - 3 * t) * t + 1) * t, (t - 1) * t * t].map(w => w / 2)
    : [0, 1 - t, t, 0];
  const value = from.value.map((_, component) => {
    const points = [before, from, to, after].map(key => key.value[component]);
    const usesLogs = to.isLogarithmic && Math.min(...(to.isSpline ? points : points.slice(1, 3))) > 0;
    const scaled = usesLogs ? points.map(x => (x > 0 ? Math.log(x) : 0)) : points;
    const sum = scaled.reduce((total, x, i) => total + x * weights[i], 0);
    const between = usesLogs ? Math.exp(sum) : sum;
    return isWhole(parameter) ? roundAway(between) : between;
  });
  return withinRange(parameter, value);
}
