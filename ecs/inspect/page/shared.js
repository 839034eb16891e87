// What every part of the page uses. Text from the program only ever becomes a text node.

export const state = { status: {}, selected: '' };
export const byId = id => document.getElementById(id);
export const sleep = ms => new Promise(done => setTimeout(done, ms));

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split('.');
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter(child => child || child === 0));
  return element;
}

// update sets only what differs, since even an equal value makes the browser lay out and paint again.
export function update(id, properties) {
  const element = byId(id);
  for (const name in properties) if (String(element[name]) !== String(properties[name])) element[name] = properties[name];
}

// fill shows new content, but not under a user who is typing or clicking in it.
let pressed = false;
addEventListener('pointerdown', () => pressed = true);
addEventListener('pointerup', () => setTimeout(() => pressed = false));
export function fill(element, data, render, force = false) {
  const key = JSON.stringify([data, state.status.Edit, inPast()]);
  const typing = element.contains(document.activeElement) && document.activeElement.matches('input:read-write');
  if (force || key !== element.shown && !typing && !pressed) {
    const panel = element.closest('.panel') ?? element, { scrollTop } = panel;
    element.shown = key;
    element.replaceChildren(...h('div', {}, render()).childNodes);
    panel.scrollTop = scrollTop;
  }
}

export const inPast = () => state.status.Step !== state.status.Newest;

export async function request(path, options) {
  const response = await fetch('api/' + path, options);
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

export const post = (name, body = {}) => request(name, { method: 'POST', body: JSON.stringify(body) });
export const ask = async (name, body) => (await post(name, body)).json();

let messageTimer;
export function complain(error) {
  if (error instanceof TypeError) return; // the connection, which the top bar reports
  Object.assign(byId('message'), { textContent: error.message, hidden: false });
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => byId('message').hidden = true, 6000);
}

// act does what the user has asked for, shows any error, and has the page refresh.
export async function act(name, body) {
  byId('message').hidden = true;
  try {
    return await ask(name, body);
  } catch (error) {
    complain(error);
  } finally {
    dispatchEvent(new Event('refresh'));
  }
}

export function select(entity) {
  state.selected = entity;
  dispatchEvent(new Event('selected'));
}

export const count = n => n.toLocaleString('en-US');
export const real = x => Number.isInteger(x) && Math.abs(x) < 1e12 ? count(x) : String(Number(x.toPrecision(4)));

function scaled(x, base, units) {
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log(x) / Math.log(base))));
  return `${Number((x / base ** power).toPrecision(3))} ${units[power]}`;
}
export const duration = ns => scaled(ns, 1000, ['ns', 'µs', 'ms', 's']);
export const bytes = n => scaled(n, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
