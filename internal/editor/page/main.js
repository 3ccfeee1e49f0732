// Puts the page together, and keeps it in step with the address and the server.
import { failureOf, listen } from './api.js';
import { ChartView } from './chart.js';
import { fill, h } from './dom.js';
import { Facets } from './facets.js';
import { HistoryView } from './history.js';
import { ItemPanel } from './item.js';
import { failureView, toastError, toasts } from './messages.js';
import { go, itemLink, param, view } from './route.js';
import { registry, reload } from './state.js';
import { TableView } from './table.js';
import { showHelp, TopBar } from './topbar.js';
import { redo, undo } from './undo.js';

const panel = new ItemPanel(), table = new TableView(), facets = new Facets(), top = new TopBar(() => panel.create());
/** @type {Map<string, View>} */
const views = new Map(Object.entries({ items: table, chart: new ChartView(), history: new HistoryView() }));
const trouble = h('div', { role: 'alert' }), reminder = h('div', { class: 'reminder' });

function show() {
  const current = views.get(view()) ?? table;
  for (const other of views.values()) other.element.hidden = other !== current;
  facets.element.hidden = view() === 'history';
  document.title = [param('item'), registry.name, 'itemreg'].filter(Boolean).join(' · ');
  for (const part of [top, current, facets, panel]) part.show();
  remind();
}

function remind() {
  const names = panel.unsaved.filter(name => name !== param('item'));
  fill(reminder, names.length > 0 && h('p', { class: 'notice' }, 'Unsaved changes in ', names.map(name => [itemLink(name), ' '])));
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const command = event.ctrlKey || event.metaKey, key = event.key.toLowerCase();
  const typing = event.target instanceof Element && event.target.matches('input:not([type=checkbox]), textarea, select');
  if (event.defaultPrevented || event.isComposing || document.querySelector('dialog')) return;
  if (command && key === 's') panel.save();
  else if (event.target === top.search && (key === 'enter' || key === 'arrowdown')) table.focus();
  else if (key === 'escape' && param('item')) { go({ item: '' }); table.focus(); }
  else if (typing) return;
  else if (command && (key === 'z' || key === 'y')) (event.shiftKey || key === 'y' ? redo : undo)();
  else if (key === '/') { top.search.focus(); top.search.select(); }
  else if (key === '?') showHelp();
  else return;
  event.preventDefault();
}

async function start() {
  if (param('token')) {
    localStorage.setItem('token', param('token'));
    go({ token: '' }, 'replace');
  }
  try {
    await reload();
  } catch (error) {
    addEventListener('hashchange', start, { once: true });
    return fill(document.body, failureView(failureOf(error)));
  }
  fill(document.body, top.element, trouble, reminder, h('main', {}, facets.element, [...views.values()].map(v => v.element), panel.element), toasts);
  for (const type of ['hashchange', 'registrychange']) addEventListener(type, show);
  addEventListener('draftchange', remind);
  addEventListener('itemwanted', () => panel.element.focus());
  addEventListener('keydown', shortcut);
  addEventListener('beforeunload', event => (panel.unsaved.length || table.unsaved) && event.preventDefault());
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', show);
  show();
  if (!param('item')) top.search.focus();
  let first = true;
  listen(notice => {
    const problem = notice ? notice.trouble : { error: 'the editor does not answer. What you have typed is kept until it is back.' };
    fill(trouble, problem && failureView(notice ? { ...problem, error: `Showing the last good data: ${problem.error}` } : problem));
    if (notice && !(first && notice.revision === registry.revision)) reload().catch(toastError);
    first = false;
  });
}

start();
