// The top bar, the tabs, and the loops that keep the page up to date.

import { act, ask, byId, complain, count, h, inPast, request, sleep, state, update } from './shared.js';
import { follow } from './picture.js';
import { showEntity } from './entity.js';
import { showPlots, showSystems, showWorld } from './panels.js';

const panels = { entities: showEntity, systems: showSystems, world: showWorld, plots: showPlots };
let tab = 'entities', scrubbing = false, ended = false;

function showStatus(s) {
  if (ended) return; // a reply may come after the news that the program has gone
  state.status = s;
  document.body.classList.toggle('past', inPast());
  update('number', { textContent: count(s.Step) });
  update('run', { textContent: s.Paused ? 'Run' : 'Pause' });
  update('back', { disabled: s.Step <= s.Oldest });
  update('mode', { textContent: inPast() ? `${count(s.Newest - s.Step)} back` : s.Edit ? 'editing' : 'read-only' });
  update('branch', { hidden: !inPast() || !s.Edit });
  if (document.activeElement !== byId('speed')) update('speed', { value: s.Speed });
  const title = s.NoRewind || `steps ${s.Oldest} to ${s.Newest}`, disabled = s.Oldest === s.Newest;
  const range = disabled ? { min: 0, max: 1, value: 1 } : { min: s.Oldest, max: s.Newest, value: s.Step };
  if (!scrubbing) update('scrub', { ...range, disabled, title });
}

async function control(order) {
  const status = await act('control', order);
  if (status) showStatus(status);
}

byId('run').onclick = () => control({ Do: state.status.Paused ? 'run' : 'pause' });
byId('step').onclick = () => control({ Do: 'step' });
byId('back').onclick = () => control({ Do: 'show', Step: state.status.Step - 1 });
byId('branch').onclick = () => control({ Do: 'branch' });
byId('speed').onchange = event => control({ Do: 'speed', Speed: Number(event.target.value) });

// One request at a time, for wherever the slider has got to.
byId('scrub').oninput = async ({ target }) => {
  if (scrubbing) return;
  scrubbing = true;
  await control({ Do: 'pause' });
  for (let shown; shown !== target.value;) {
    shown = target.value;
    await control({ Do: 'show', Step: Math.max(Number(shown), state.status.Oldest) });
  }
  scrubbing = false;
};

byId('checkpoint').onclick = async () => {
  try {
    const response = await request('checkpoint');
    const href = URL.createObjectURL(await response.blob());
    h('a', { href, download: response.headers.get('Content-Disposition').split('"')[1] }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  } catch (error) {
    complain(error);
  }
};

addEventListener('keydown', event => {
  const button = { ' ': 'run', ArrowRight: 'step', ArrowLeft: 'back' }[event.key];
  if (button && !event.target.matches(event.key === ' ' ? 'input, select, button' : 'input, select')) {
    event.preventDefault();
    byId(button).click();
  }
});

const refresh = () => panels[tab]().catch(complain);

function open(name) {
  tab = name;
  for (const other in panels) {
    byId(other).hidden = other !== name;
    byId('tab-' + other).setAttribute('aria-selected', other === name);
  }
  refresh();
}

for (const name in panels) byId('tab-' + name).onclick = () => open(name);
addEventListener('refresh', refresh);
addEventListener('selected', () => open('entities'));

// The program holds a pause for only as long as this request is open.
request('presence').then(response => response.text()).catch(() => {}).then(() => {
  ended = true;
  document.body.classList.add('ended');
  byId('mode').textContent = 'disconnected';
});

showStatus(await ask('status'));
follow(showStatus, () => ended);
while (!ended) {
  if (!document.hidden) await refresh();
  await sleep(400);
}
