// Finding entities, and the cards that show and edit values.

import { act, ask, byId, count, fill, h, inPast, select, state } from './shared.js';
import { centre } from './picture.js';

const editable = () => state.status.Edit && !inPast();
const link = entity => h('button.id', { onclick: () => select(entity), title: 'Show this entity' }, entity);

byId('search').onkeydown = async event => {
  if (event.key !== 'Enter') return;
  const found = await act('find', { Text: event.target.value });
  fill(byId('found'), found, () => found && [
    h('div.dim', {}, `${count(found.Count)} found` + (found.Count > found.Entities?.length ? `; here are the first ${found.Entities.length}` : '')),
    found.Count > 0 && h('div.list', {}, found.Entities.map((entity, i) =>
      h('button', { onclick: () => select(entity) }, h('span.id', {}, entity), h('span.dim', {}, found.Labels[i])))),
  ], true);
  if (found?.Count === 1) select(found.Entities[0]);
};

// rows shows a value's fields. target names the value for an edit.
export function rows(value, target) {
  const row = field => {
    const input = h('input', { value: field.Text, readOnly: !editable() || field.Cut || field.Text.includes('\n'), spellcheck: false, name: field.Path });
    input.setAttribute('aria-label', `${value.Name} ${field.Path}`);
    input.onkeydown = event => {
      const typed = input.value;
      if (event.key !== 'Enter' && event.key !== 'Escape') return;
      input.value = field.Text;
      input.blur();
      if (event.key === 'Enter' && !input.readOnly) act('edit', { ...target, Path: field.Path, Text: typed });
    };
    const entity = field.Quoted && /^\d+v\d+$/.test(field.Text);
    return h('div.row', {}, h('span.dim', { title: field.Path }, field.Path || 'value'), input, entity && Object.assign(link(field.Text), { textContent: '→' }));
  };
  return [(value.Fields ?? []).map(row), value.Problem && h('div.note', {}, value.Problem)];
}

function card(Entity, c) {
  const target = { Entity, Component: c.Name };
  const watch = h('button.watch', { title: 'See which system changes it', onclick: () => act('watch', { ...target, On: !c.Watched }) }, 'watch');
  watch.setAttribute('aria-pressed', c.Watched);
  const element = h(c.Off ? 'div.card.off' : 'div.card', {},
    h('div.head', {},
      h('input', { type: 'checkbox', checked: !c.Off, disabled: c.Shared || !editable(), title: 'Its switch', onchange: () => act('edit', { ...target, On: c.Off }) }),
      h('b', {}, c.Name),
      h('span.tag', {}, c.Shared ? 'shared' : c.Off ? 'switched off' : ''),
      watch,
      h('button.rewind', { title: state.status.NoRewind || 'Go back to when it last changed', disabled: state.status.NoRewind !== '', onclick: () => act('last-change', target) }, 'last change')),
    rows(c, target),
    c.Watched && !c.Changes?.length && h('div.note', {}, 'no change yet'),
    (c.Changes ?? []).map(change => h('div.note.change', {}, `step ${count(change.Step)}, by `, h('b', {}, change.By), `: ${change.To}`)));
  element.dataset.name = c.Name;
  return element;
}

const group = g => [
  h('h2', {}, g.Name),
  h('div', {}, g.Entities.map((entity, i) => [link(entity), g.Values?.[i] !== '{}' && g.Values?.[i] && h('span.dim', {}, g.Values[i]), ' ']), g.More && h('span.dim', {}, 'and more')),
];

export async function showEntity() {
  const entity = state.selected;
  if (!entity) return;
  const p = await ask('entity', { Entity: entity });
  if (entity !== state.selected) return;
  fill(byId('entity'), [entity, p], () => [
    h('div.title', {}, entity, ' ', p.Alive && h('button.id', { onclick: centre, title: 'Bring it to the middle of the picture' }, '◎')),
    !p.Alive && h('p.dim', {}, 'It is not alive in this step.'),
    (p.Components ?? []).map(c => card(entity, c)),
    (p.Groups ?? []).map(group),
    p.Cells && [h('h2', {}, 'lattices'), p.Cells.map(cell => h('div', {}, cell))],
  ]);
}
