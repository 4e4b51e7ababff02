// The controls. Every text from the scene goes in as text, never as markup.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Each returns its elements, and a function that shows a value in them.
function choiceControl(parameter, change) {
  const menu = element('select', {}, ...parameter.choices.map(({ name, value }) => element('option', { value }, name)));
  menu.oninput = () => change([Number(menu.value)]);
  return { parts: [menu], show: value => { menu.value = value[0]; } };
}

function colourControl(parameter, change) {
  const well = element('input', { type: 'color' });
  well.oninput = () => {
    const channels = [1, 3, 5].map(at => parseInt(well.value.slice(at, at + 2), 16) / 255);
    change([...channels, ...parameter.value.slice(3)]);
  };
  const hex = x => Math.round(255 * clamp(x, 0, 1)).toString(16).padStart(2, '0');
  return { parts: [well], show: value => { well.value = `#${value.slice(0, 3).map(hex).join('')}`; } };
}

function eventControl(fire) {
  return { parts: [element('button', { onclick: fire }, 'Trigger')], show: () => {} };
}

function componentControl(parameter, index, change) {
  const set = x => change(parameter.value.map((old, at) => (at === index ? x : old)));
  if (parameter.scalar === 'bool') {
    const box = element('input', { type: 'checkbox', oninput: () => set(+box.checked) });
    return { parts: [box], show: value => { box.checked = value[index] !== 0; } };
  }
  const field = element('input', { type: 'number', step: isWhole(parameter) ? 1 : 'any' });
  field.oninput = () => { if (Number.isFinite(field.valueAsNumber)) set(field.valueAsNumber); };
  const showNumber = value => { if (document.activeElement !== field) field.value = Number(value[index].toPrecision(6)); };
  const [least, greatest] = parameter.range ?? [];
  if (!(greatest < 1e12) || parameter.value.length > 4) return { parts: [field], show: showNumber };
  const [toSlider, fromSlider] = parameter.isLogarithmic && least > 0 ? [Math.log, Math.exp] : [x => x, x => x];
  const slider = element('input', { type: 'range', min: toSlider(least), max: toSlider(greatest), step: 'any' });
  slider.oninput = () => set(fromSlider(slider.valueAsNumber));
  return { parts: [slider, field], show: value => { slider.value = toSlider(value[index]); showNumber(value); } };
}

class Panel {
  // `stage` has the transport, and `set`.
  constructor(scene, stage) {
    this.stage = stage;
    this.controls = [];
    this.playButton = element('button', { id: 'play', onclick: () => stage.setPaused(!stage.isPaused) });
    this.clock = element('output');
    const buttons = [
      this.playButton,
      element('button', { id: 'restart', onclick: () => stage.restart() }, 'Restart'),
      element('button', { id: 'reset', onclick: () => stage.reset() }, 'Reset'),
    ];
    const sounds = allInputs(scene).filter(input => input.kind === 'sound');
    if (sounds.length || stage.speaker) {
      let isOn = false;
      const toggle = element('button', { id: 'sound' }, 'Sound on');
      toggle.onclick = () => {
        isOn = !isOn;
        for (const input of sounds) input.element.muted = !isOn;
        stage.speaker?.setOn(isOn);
        toggle.textContent = isOn ? 'Sound off' : 'Sound on';
      };
      buttons.push(toggle);
    }
    const rows = scene.parameters.filter(parameter => !parameter.isHidden).map(parameter => this.row(parameter));
    const panel = element(
      'details', { id: 'panel', open: innerWidth > 600 }, element('summary', {}, scene.title),
      ...(scene.summary ? [element('p', {}, scene.summary)] : []), element('div', { className: 'buttons' }, ...buttons, this.clock), ...rows);
    document.body.append(panel);
  }

  row(parameter) {
    const change = value => this.stage.set(parameter, value);
    const components = parameter.value.map((_, index) => index).slice(parameter.isColour ? 3 : 0);
    const single = parameter.isMomentary ? eventControl(() => this.stage.fire(parameter)) : parameter.choices && choiceControl(parameter, change);
    const controls = single ? [single] : [
      ...(parameter.isColour ? [colourControl(parameter, change)] : []),
      ...components.map(index => componentControl(parameter, index, change)),
    ];
    const parts = controls.flatMap(control => control.parts);
    for (const part of parts) Object.assign(part, { name: parameter.name, ariaLabel: parameter.name });
    this.controls.push(...controls.map(control => ({ name: parameter.name, show: control.show })));
    return element(
      'div', { className: 'row', title: parameter.summary ?? '' }, element('span', {}, parameter.name), element('div', {}, ...parts));
  }

  show(values, time) {
    for (const { name, show } of this.controls) show(values.get(name));
    const label = this.stage.isPaused ? 'Play' : 'Pause';
    if (this.playButton.textContent !== label) this.playButton.textContent = label;
    this.clock.value = `${time.toFixed(2)} s`;
  }
}
