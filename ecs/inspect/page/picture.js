// The live picture. The program sends a shade for each pixel, so the work here does not grow with the entities.

import { act, ask, byId, complain, count, fill, h, post, real, select, sleep, state, update } from './shared.js';

const canvas = byId('picture'), context = canvas.getContext('2d');
let box = null;      // the part of the world in view; null asks for all of it
let images = [];     // the last picture's layers, each with its box
let marked = null;   // where the selected entity is
let steered = false; // until the user pans or zooms, the view follows a world that grows
let lattices = [];

const classes = ['#58a6ff', '#ff9d4d', '#56d364', '#f778ba', '#e3d341', '#bc8cff', '#39d0d8', '#ff6b6b', '#c9d1d9', '#b08968'];
const warm = ['#5b5bd6', '#2f9fe0', '#3ccf91', '#e8d64a', '#ff7b54'];
const muted = ['#10151c', '#17332f', '#235c41', '#4b8a4f'];
const rgb = colour => [1, 3, 5].map(i => parseInt(colour.substr(i, 2), 16));

// palette maps shades to pixels: 0 is clear, 1 is an entity with no number, and the rest are the scale.
function palette(plain, stops, asClasses) {
  const pixels = new Uint8Array(1024), colours = stops.map(rgb);
  pixels.set([...rgb(plain), 255], 4);
  for (let i = 0; i < 254; i++) {
    const at = asClasses ? i % stops.length : i / 253 * (stops.length - 1), low = Math.floor(at), high = Math.ceil(at);
    pixels.set([...colours[low].map((v, k) => v + (colours[high][k] - v) * (at - low)), 255], 4 * (i + 2));
  }
  return new Uint32Array(pixels.buffer);
}

function paint(old, shades, width, height, colours, box) {
  const layer = old?.data.width === width && old.data.height === height ? old
    : { data: new ImageData(width, height), image: h('canvas', { width, height }) };
  const pixels = new Uint32Array(layer.data.data.buffer);
  for (let i = 0; i < pixels.length; i++) pixels[i] = colours[shades[i]];
  layer.image.getContext('2d').putImageData(layer.data, 0, 0);
  return Object.assign(layer, { box });
}

const toX = x => (x - box.Left) / (box.Right - box.Left) * canvas.width;
const toY = y => (box.Top - y) / (box.Top - box.Bottom) * canvas.height;

function draw() {
  context.clearRect(0, 0, canvas.width, canvas.height);
  if (!box) return;
  context.imageSmoothingEnabled = false;
  for (const { image, box: b } of images) context.drawImage(image, toX(b.Left), toY(b.Top), toX(b.Right) - toX(b.Left), toY(b.Bottom) - toY(b.Top));
  for (const [strokeStyle, lineWidth] of marked ? [['#0d1117', 6], ['#fff', 2]] : []) {
    Object.assign(context, { strokeStyle, lineWidth }).beginPath();
    context.arc(toX(marked[0]), toY(marked[1]), 11, 0, 7);
    context.stroke();
  }
}

function view() {
  const value = id => byId(id).value;
  return {
    X: value('x'), Y: value('y'), Colour: value('colour'), Field: value('field'), Slice: Math.trunc(value('slice')),
    Lattices: lattices.filter(l => l.checked).map(l => l.value), Width: canvas.width, Height: canvas.height, Box: box,
  };
}

function swatch(background, wide) {
  const element = h(wide ? 'span.swatch.wide' : 'span.swatch');
  element.style.background = background;
  return element;
}

function legend(name, scale, stops) {
  if (!scale.Classes) return h('div', {}, h('b', {}, name), real(scale.Least), swatch(`linear-gradient(to right, ${stops})`, true), real(scale.Most));
  const label = n => name.endsWith(':on') ? ['off', 'on'][n] : String(n);
  return h('div', {}, h('b', {}, name), classes.slice(scale.Least, scale.Most + 1).map((colour, i) => [swatch(colour), label(scale.Least + i)]));
}

function show(frame, asked, shades) {
  const scale = frame.Colours, layers = frame.Layers ?? [];
  const entities = plain => palette(asked.Colour ? '#6e7681' : plain, scale.Classes ? classes : warm, scale.Classes);
  let at = 0, lattice = 0;
  images = [...layers, { Width: asked.Width, Height: asked.Height, Box: frame.Box }].map((layer, i) => {
    const colours = layer.Scale ? palette('#6e7681', muted) : entities(i < layers.length ? classes[++lattice % classes.length] : '#79b8ff');
    return paint(images[i], shades.subarray(at, at += layer.Width * layer.Height), layer.Width, layer.Height, colours, layer.Box);
  });
  if (!asked.Box && !steered) box = frame.Box;
  marked = frame.Selected;
  draw();
  const field = layers[0]?.Scale;
  fill(byId('legend'), [asked.Colour, scale, asked.Field, field], () => [asked.Colour && legend(asked.Colour, scale, warm), field && legend(asked.Field, field, muted)]);
  update('counts', { textContent: `${count(frame.Status.Entities)} entities` + (asked.X && asked.Y ? `, ${count(frame.Visible)} in view` : '') });
  Object.assign(canvas.dataset, { step: frame.Status.Step, visible: frame.Visible });
}

async function loadMenus(first) {
  const menus = await ask('choices'), key = JSON.stringify(menus);
  if (key === loadMenus.key) return;
  loadMenus.key = key;
  const offer = (id, names, guess) => {
    const menu = byId(id), kept = !first && (menu.value || id === 'colour') && ['', ...names ?? []].includes(menu.value);
    const value = kept ? menu.value : guess ?? '';
    menu.replaceChildren(h('option', { value: '' }, 'none'), ...(names ?? []).map(name => h('option', { value: name }, name)));
    menu.value = value;
    menu.parentElement.hidden = !names;
  };
  offer('x', menus.Numbers, menus.X);
  offer('y', menus.Numbers, menus.Y);
  offer('colour', [...menus.Numbers ?? [], ...menus.Switches ?? []]);
  offer('field', menus.Fields, menus.Fields?.[0]);
  const hidden = lattices.filter(l => !l.checked).map(l => l.value);
  lattices = (menus.Lattices ?? []).map(value => h('input', { type: 'checkbox', value, checked: !hidden.includes(value) }));
  byId('lattices').replaceChildren(...lattices.map(input => h('label', {}, input, ' ', input.value)));
  Object.assign(byId('slice'), { max: menus.Depth - 1 }).parentElement.hidden = menus.Depth < 2;
}

// follow asks for one picture after another. The program sets the pace.
export async function follow(showStatus, ended) {
  let have = 0, haveKey, menusAt = -Infinity, fittedAt = 0, escaped = false;
  await loadMenus(true);
  while (!ended()) {
    try {
      if (document.hidden) {
        await sleep(200);
        continue;
      }
      if (performance.now() - menusAt > 3000) loadMenus().catch(complain), menusAt = performance.now();
      const asked = view();
      if (!steered && escaped && performance.now() - fittedAt > 700) [asked.Box, escaped] = [null, false];
      const key = JSON.stringify([asked, state.selected]);
      const response = await post('frame', { View: asked, Have: key === haveKey ? have : 0, Selected: state.selected });
      const data = new Uint8Array(await response.arrayBuffer()), size = new DataView(data.buffer).getUint32(0, true);
      const frame = JSON.parse(new TextDecoder().decode(data.subarray(4, 4 + size)));
      showStatus(frame.Status);
      if (frame.Box) setTimeout(show, 0, frame, asked, data.subarray(4 + size)); // once the next request is on its way
      if (frame.Box) [escaped, fittedAt] = [frame.Visible < 0.98 * frame.Placed, asked.Box ? fittedAt : performance.now()];
      [have, haveKey] = [frame.Status.Serial, key];
    } catch (error) {
      complain(error);
      await sleep(500);
    }
  }
}

new ResizeObserver(() => {
  const ratio = Math.min(devicePixelRatio, 1.5), side = n => Math.max(1, Math.min(4000, Math.round(n * ratio)));
  const [width, height] = [side(canvas.clientWidth), side(canvas.clientHeight)];
  if (box) box = { ...box, Right: box.Left + (box.Right - box.Left) * width / canvas.width, Bottom: box.Top - (box.Top - box.Bottom) * height / canvas.height };
  Object.assign(canvas, { width, height });
  draw();
}).observe(canvas);

const worldAt = event => [
  box.Left + event.offsetX / canvas.clientWidth * (box.Right - box.Left),
  box.Top - event.offsetY / canvas.clientHeight * (box.Top - box.Bottom),
];

function shift(dx, dy) {
  steered = true;
  box = { Left: box.Left + dx, Right: box.Right + dx, Top: box.Top + dy, Bottom: box.Bottom + dy };
  draw();
}

// centre brings the selected entity to the middle.
export function centre() {
  if (box && marked) shift(marked[0] - (box.Left + box.Right) / 2, marked[1] - (box.Top + box.Bottom) / 2);
}

let drag = null;
canvas.onpointerdown = event => {
  if (!box) return;
  canvas.setPointerCapture(event.pointerId);
  drag = { at: worldAt(event), x: event.offsetX, y: event.offsetY, moved: false };
};
canvas.onpointermove = event => {
  if (!box) return;
  const at = worldAt(event);
  byId('pointer').textContent = at.map(v => Number(v.toPrecision(6))).join(', ');
  if (drag && (drag.moved ||= Math.hypot(event.offsetX - drag.x, event.offsetY - drag.y) > 3)) shift(drag.at[0] - at[0], drag.at[1] - at[1]);
};
canvas.onpointerup = async () => {
  const click = drag;
  drag = null;
  if (!click || click.moved) return;
  const entity = await act('pick', { View: view(), At: [toX(click.at[0]), toY(click.at[1])], Within: 12 });
  if (entity) select(entity);
};
canvas.addEventListener('wheel', event => {
  event.preventDefault();
  if (!box) return;
  const [x, y] = worldAt(event), by = Math.exp(Math.max(-1, Math.min(1, event.deltaY * (event.deltaMode ? 0.05 : 0.002))));
  const width = (box.Right - box.Left) * by;
  if (width < 1e-9 * (Math.abs(x) + Math.abs(y) + 1e-9) || width > 1e200) return;
  steered = true;
  box = { Left: x + (box.Left - x) * by, Right: x + (box.Right - x) * by, Top: y + (box.Top - y) * by, Bottom: y + (box.Bottom - y) * by };
  draw();
}, { passive: false });

byId('fit').onclick = byId('x').onchange = byId('y').onchange = () => [box, steered] = [null, false];
