// The bar at the top: views, search, language and settings.
import { button, h, iconButton, labelled, options, refill } from './dom.js';
import { layerControls } from './layers.js';
import { dialog } from './messages.js';
import { go, href, param, view } from './route.js';
import { language, registry } from './state.js';

const shortcuts = [
  ['/', 'Search'],
  ['Arrows, Tab, Page Up, Page Down, Home, End', 'Move in the table; with Ctrl, to its edge'],
  ['Type', 'Replace the cell. Enter, Tab or an arrow saves it and moves on'],
  ['Enter, F2', 'Edit the cell, or open the item'],
  ['Alt+Enter', 'Start a new line in a text'],
  ['Alt+↓', 'In an open cell, show the choices or the calendar'],
  ['Shift+arrows', 'Select a range; on a heading, resize the column'],
  ['Space, Ctrl+A', 'Tick rows'],
  ['Ctrl+E', 'Change the selected rows'],
  ['Delete', 'Reset the cells, so that they inherit'],
  ['Ctrl+C, Ctrl+V', 'Copy and paste a range'],
  ['Ctrl+D, Ctrl+Enter', 'Fill the range from its first row, or with what is typed'],
  ['Page Down, Page Up', 'In a form, go to where something is added'],
  ['*0.8, +=5, -=5, =80', 'Over a number: a relative change, or a plain value in its place'],
  ['Ctrl+I', 'Explain where the value comes from'],
  ['Alt+N', 'New item'],
  ['Ctrl+S', 'Save the item'],
  ['Ctrl+Z, Ctrl+Shift+Z', 'Undo, redo'],
  ['Esc', 'Close, or drop refused cells'],
  ['?', 'This list'],
];

export function showHelp() {
  const author = h('input', {
    value: localStorage.getItem('author') ?? '',
    oninput: () => localStorage.setItem('author', author.value),
  });
  dialog('Keys and settings', [
    h(
      'table',
      { class: 'diff' },
      shortcuts.map(([keys, does]) => h('tr', {}, h('th', { scope: 'row' }, keys), h('td', {}, does))),
    ),
    labelled('Your name, for the history', author),
  ]);
}

function switchTheme() {
  const dark =
    (localStorage.getItem('theme') ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : '')) === 'dark';
  localStorage.setItem('theme', dark ? 'light' : 'dark');
  go({}, 'replace');
}

export class TopBar {
  search = h('input', {
    type: 'search',
    placeholder: 'Search names, labels, #tags or a 0x hash',
    'aria-label': 'Search',
    spellcheck: 'false',
    oninput: () => go({ q: this.search.value }, 'replace', view() === 'chart' ? 'chart' : 'items'),
  });
  #start = h('div', { class: 'start' });
  #end = h('div', { class: 'end' });
  element = h('header', { class: 'top' }, this.#start, this.search, this.#end);

  /** @param {() => void} create */
  constructor(create) {
    this.create = create;
  }

  focusSearch() {
    this.search.focus();
    this.search.select();
  }

  show() {
    const select = h(
      'select',
      {
        'aria-label': 'Language',
        'data-key': 'language',
        onchange: () => {
          localStorage.setItem('lang', select.value);
          go({ lang: select.value });
        },
      },
      options(
        registry.languages.map(l => [l.name]),
        language(),
      ),
    );
    document.documentElement.style.colorScheme = localStorage.getItem('theme') ?? '';
    if (this.search.value !== param('q')) this.search.value = param('q');
    refill(
      this.#start,
      h('img', { src: 'icon.svg', alt: '', width: 22, height: 22 }),
      h('h1', {}, registry.name),
      h(
        'nav',
        { 'aria-label': 'Views' },
        ['Items', 'Chart', 'History'].map(title =>
          h(
            'a',
            {
              href: href({}, title.toLowerCase()),
              'aria-current': view() === title.toLowerCase() && 'page',
              'data-key': title,
            },
            title,
          ),
        ),
      ),
    );
    refill(
      this.#end,
      button('Filters', () => document.body.classList.toggle('filtering'), { class: 'narrow' }),
      layerControls(),
      registry.languages.length > 1 && select,
      registry.read_only
        ? h('span', { class: 'badge' }, 'read-only')
        : button('New item', this.create, { class: 'primary', title: 'Alt+N', 'data-key': 'new' }),
      iconButton('◐', 'Light or dark', switchTheme),
      iconButton('?', 'Keys and settings', showHelp),
    );
  }
}
