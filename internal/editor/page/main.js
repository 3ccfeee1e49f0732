// Puts the page together, and keeps it in step with the address and the server.
import { failureOf, listen, statusOf } from './api.js';
import { ChartView } from './chart.js';
import { rememberedColumns } from './columns.js';
import { fill, h } from './dom.js';
import { Facets } from './facets.js';
import { HistoryView } from './history.js';
import { ItemPanel } from './item.js';
import { setWarnings } from './layers.js';
import { dismissErrors, failureView, toastError, toasts } from './messages.js';
import { createItem } from './newitem.js';
import { amend, go, itemLink, param, paramList, view } from './route.js';
import { unsavedNames } from './session.js';
import { language, registry, reload } from './state.js';
import { TableView } from './table.js';
import { showHelp, TopBar } from './topbar.js';
import { redo, undo } from './undo.js';

const panel = new ItemPanel();
const table = new TableView();
const facets = new Facets();
const top = new TopBar(() => createItem());
/** @type {Map<string, View>} */
const views = new Map(Object.entries({ items: table, chart: new ChartView(), history: new HistoryView() }));
const trouble = h('div', { role: 'alert' });
const reminder = h('div', { class: 'reminder' });

/** Stores the token of the address that 'itemreg edit' printed, and reports whether there is one. */
function takeToken(from = '') {
  if (!param('token')) return false;
  localStorage.setItem('token', param('token'));
  if (from) history.replaceState(null, '', from);
  else amend({ token: '' });
  return true;
}

/**
 * Puts what this browser remembers into the address, which then shows the same to whoever it is sent to.
 * One with a language has been through this.
 */
function completeAddress() {
  if (param('lang')) return;
  const column = paramList('column').length ? paramList('column') : rememberedColumns(param('kind'));
  amend({ lang: language(), column });
}

function show() {
  completeAddress();
  const current = views.get(view()) ?? table;
  for (const other of views.values()) other.element.hidden = other !== current;
  facets.element.hidden = view() === 'history';
  document.title = [param('item'), registry.name, 'itemreg'].filter(Boolean).join(' · ');
  for (const part of [top, current, facets, panel]) part.show();
  remind();
}

/** @param {HashChangeEvent} event */
function addressChanged(event) {
  if (takeToken(event.oldURL)) reload().catch(toastError);
  if (event.isTrusted) facets.showWhere();
  show();
}

function remind() {
  const names = unsavedNames().filter(name => name !== param('item'));
  const links = names.map(name => [itemLink(name), ' ']);
  fill(reminder, names.length > 0 && h('p', { class: 'notice' }, 'Unsaved changes in ', links));
}

function focusView() {
  const current = views.get(view()) ?? table;
  (current === table ? table : current.element).focus();
}

/** @param {boolean} apply what is typed there, or else drop it */
function leaveWhere(apply) {
  if (apply) facets.applyWhere();
  else facets.showWhere();
  focusView();
}

/**
 * Reports whether a key is Alt+N. With AltGr, or with a Mac's Option in a text, N types a letter or an accent.
 * @param {KeyboardEvent} event
 * @param {boolean} typing
 */
function asksForNewItem({ altKey, ctrlKey, code, key }, typing) {
  const types = ctrlKey || (typing && navigator.userAgent.includes('Mac') && key.toLowerCase() !== 'n');
  return altKey && code === 'KeyN' && !types;
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const { target } = event;
  if (event.defaultPrevented || event.isComposing || document.querySelector('dialog') || !(target instanceof Element))
    return;
  const command = event.ctrlKey || event.metaKey;
  const key = event.key?.toLowerCase();
  const typing = target.matches('input:not([type=checkbox]), textarea:not(.celledit), .celledit.open, select');
  // The text in a search or a filter is no step, and is the browser's to undo.
  const ownUndo = typing && !target.matches('.form *, select');
  if (command && key === 's') panel.save();
  else if (command && key === 'i' && !event.shiftKey) (panel.element.contains(target) ? panel : table).explain();
  else if (command && (key === 'z' || key === 'y') && !ownUndo) (event.shiftKey || key === 'y' ? redo : undo)();
  else if (target === top.search && (key === 'enter' || key === 'arrowdown')) table.enter();
  else if (target === facets.where && (key === 'enter' || key === 'escape')) leaveWhere(key === 'enter');
  else if (key === 'escape' && param('item')) {
    go({ item: '' });
    focusView();
  } else if (asksForNewItem(event, typing) && !registry.read_only) createItem();
  else if (key === '/' && !typing) top.focusSearch();
  else if (key === '?' && !typing) showHelp();
  else return;
  event.preventDefault();
}

/**
 * The browser has one undo history for all inputs. This keeps it from changing any but the one that is typed in.
 * @param {InputEvent} event
 */
function confineBrowserUndo(event) {
  const { target, inputType } = event;
  const isTypedIn = target === document.activeElement && !document.activeElement?.matches('.celledit:not(.open)');
  if (inputType.startsWith('history') && !isTypedIn) event.preventDefault();
}

function followServer() {
  let first = true;
  /** @param {Notice} notice */
  const told = ({ revision, trouble: problem, warnings = [] }) => {
    setWarnings(warnings);
    if (trouble.hasChildNodes() && !problem) dismissErrors();
    fill(trouble, problem && failureView({ ...problem, error: `Showing the last good data: ${problem.error}` }));
    if (!first || revision !== registry.revision) reload().catch(toastError);
    first = false;
  };
  /** @param {unknown} error */
  const lost = error => {
    const text =
      statusOf(error) === 401
        ? 'the editor has a new token. Open the address that it printed in this tab: what you have typed is kept.'
        : 'the editor does not answer. What you have typed is kept until it is back.';
    fill(trouble, failureView({ error: text }));
    first = false;
  };
  listen(told, lost);
}

async function start() {
  takeToken();
  try {
    await reload();
  } catch (error) {
    addEventListener('hashchange', start, { once: true });
    return fill(document.body, failureView(failureOf(error)));
  }
  const main = h(
    'main',
    {},
    facets.element,
    [...views.values()].map(v => v.element),
    panel.element,
  );
  fill(document.body, top.element, trouble, main, reminder, toasts);
  addEventListener('hashchange', addressChanged);
  addEventListener('registrychange', show);
  addEventListener('aimchange', () => top.show());
  addEventListener('draftchange', remind);
  addEventListener('itemwanted', () => panel.element.focus());
  addEventListener('tablewanted', focusView);
  addEventListener('keydown', shortcut);
  addEventListener('beforeinput', confineBrowserUndo);
  addEventListener('beforeunload', event => (unsavedNames().length || table.unsaved) && event.preventDefault());
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', show);
  show();
  if (!param('item')) top.focusSearch();
  followServer();
}

start();
