// The tabs for the systems, the world and the plots.

import { ask, byId, bytes, count, duration, fill, h, real, state } from './shared.js';
import { rows } from './entity.js';

const table = (names, lines) => h('table', {},
  names && h('tr', {}, names.map(name => h('th', {}, name))),
  lines.map(cells => h('tr', {}, cells.map(cell => h('td', {}, cell)))));

function bar(share) {
  const done = h('div');
  done.style.width = `${100 * share}%`;
  return h('div.bar', {}, done);
}

export async function showSystems() {
  const data = await ask('systems'), systems = data.Systems ?? [];
  const stages = data.Stages ?? [{ Systems: systems.map(s => s.Name), LastCommands: 0, TotalCommands: 0 }];
  const named = new Map(systems.map(s => [s.Name, s])), updates = Math.max(1, ...systems.map(s => s.Runs));
  const lines = stages.flatMap((stage, i) => [
    ...stage.Systems.map(name => named.get(name)).map(s => [s.Enabled ? s.Name : `${s.Name} (off)`, i, s.Enabled ? s.Last : 0, s.Total / Math.max(1, s.Runs)]),
    ...stage.TotalCommands ? [[h('span.dim', {}, '↳ commands'), i, stage.LastCommands, stage.TotalCommands / updates]] : [],
  ]);
  const sum = column => lines.reduce((total, line) => total + line[column], 0);
  fill(byId('systems'), data, () => systems.length === 0 ? h('p.empty', {}, 'The world has no systems.') : [
    h('h2', {}, `The last step took ${duration(sum(2))}`),
    table(['system', 'stage', 'last', 'mean', ''], lines.map(([name, stage, last, mean]) =>
      [name, data.Stages ? stage + 1 : '', duration(last), duration(mean), bar(mean / (sum(3) || 1))])),
  ]);
}

export async function showWorld() {
  const w = await ask('world'), { Memory: memory } = w.Stats, links = Object.entries(w.Links);
  fill(byId('world'), w, () => [
    h('h2', {}, 'Memory'),
    table(null, [
      ['in use, off the heap', bytes(memory.InUse) + (memory.Limit ? ` of ${bytes(memory.Limit)}` : '')],
      ['mapped', bytes(memory.Mapped)], ['copies for rewinding', bytes(w.Rewind)], ['Go heap', bytes(w.GoHeap)],
      ['archetypes; chunks', `${count(w.Stats.Archetypes)}; ${count(w.Stats.Chunks)}`], ['texts and lists', count(w.Stats.Buffers)],
    ]),
    w.Resources && [h('h2', {}, 'Resources'), w.Resources.map(r => h('div.card', {}, h('div.head', {}, h('b', {}, r.Name)), rows(r, { Resource: r.Name })))],
    links.length > 0 && [h('h2', {}, 'Links'), table(null, links.map(([name, n]) => [name, count(n)]))],
    h('h2', {}, 'Archetypes'),
    table(['components', 'entities', 'each'], (w.Archetypes ?? []).map(a => [a.Components?.join(', ') ?? 'none', count(a.Entities), bytes(a.Bytes)])),
  ]);
}

function plot({ Name, Points }) {
  const [width, height, left, bottom] = [354, 84, 52, 68], canvas = h('canvas', { width: 2 * width, height: 2 * height }), c = canvas.getContext('2d');
  const values = Points.map(p => p[1]), [first, last] = [Points[0][0], Points.at(-1)[0]], [least, most] = [Math.min(...values), Math.max(...values)];
  const x = step => left + (width - left - 2) * (step - first) / (last - first || 1);
  const y = value => most === least ? bottom / 2 + 4 : bottom - (bottom - 8) * (value - least) / (most - least);
  const line = (strokeStyle, lineWidth, points) => {
    Object.assign(c, { strokeStyle, lineWidth, lineJoin: 'round' }).beginPath();
    for (const [step, value] of points) c.lineTo(x(step), y(value));
    c.stroke();
  };
  c.scale(2, 2);
  Object.assign(c, { font: '10px system-ui, sans-serif', fillStyle: '#9198a1', textAlign: 'right' });
  for (const value of new Set([least, most])) {
    line('#30363d', 1, [[first, value], [last, value]]);
    c.fillText(real(value), left - 5, y(value) + 3, left - 6);
  }
  c.fillText(`step ${count(last)}`, width - 2, height - 2);
  c.textAlign = 'left';
  c.fillText(count(first), left, height - 2);
  line('#58a6ff', 1.5, Points);
  if (state.status.Step < last) line('#e3b341', 1, [[state.status.Step, least], [state.status.Step, most]]);
  return h('div.card.plot', {}, h('div.head', {}, h('b', {}, Name), h('span.id', {}, real(values.at(-1)))), canvas);
}

export async function showPlots() {
  const curves = (await ask('plots')).filter(curve => curve.Points?.length);
  fill(byId('plots'), [curves, state.status.Step], () => curves.map(plot));
}
