// items.ts is generated when the example starts.
import { PackFile, PackSearch, readItem } from "./items.js";
import type { PackItem, SearchQuery } from "./items.js";

const controls = document.querySelector("fieldset")!, box = document.querySelector("input")!;
const language = document.querySelector("select")!, update = document.querySelector("button")!;
const status = document.querySelector("[role=status]")!, table = document.querySelector("tbody")!;

let pack: PackFile, search: PackSearch;

async function download(name: string): Promise<ArrayBuffer> {
  const response = await fetch(name, { cache: "no-cache" }); // the files change, and their names do not
  if (!response.ok) throw new Error(`${name}: ${response.status} ${response.statusText}`);
  return response.arrayBuffer();
}

// A search belongs to one pack, so a patched pack needs a new one.
function use(next: PackFile, news: string): void {
  search = new PackSearch(next);
  pack = next;
  status.textContent = `${news} It has ${pack.count} items.`;
  show();
}

// Strings that are appended become text, so no item can bring markup into the page.
function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function highlighted(query: SearchQuery, text: string): (Node | string)[] {
  const parts: (Node | string)[] = [];
  let done = 0;
  for (const { start, end } of search.highlight(query, text)) {
    parts.push(text.slice(done, start), element("mark", text.slice(start, end)));
    done = end;
  }
  return [...parts, text.slice(done)];
}

function row(query: SearchQuery, item: PackItem): HTMLElement {
  const fields = readItem(item);
  const rest = [item.tags.join(", "), fields?.rarity, pack.get(fields?.upgrade)?.label(language.value), fields?.price.toLocaleString("en")];
  return element("tr", element("td", ...highlighted(query, item.label(language.value))), ...rest.map((text) => element("td", text ?? "")));
}

function show(): void {
  const query = { text: box.value, lang: language.value, limit: 50 };
  table.replaceChildren(...search.find(query).map((hit) => row(query, hit.item)));
}

async function applyUpdate(): Promise<void> {
  update.disabled = true;
  try {
    const patch = await download("update.patch");
    use(pack.patched(patch), `A patch of ${patch.byteLength} bytes has updated the pack.`);
  } catch (error) {
    status.textContent = `The items stay as they were. ${error}`;
    update.disabled = false;
  }
}

async function start(): Promise<void> {
  const bytes = await download("items.pack");
  use(new PackFile(bytes), `Loaded a pack of ${bytes.byteLength} bytes.`);
  box.oninput = language.onchange = show;
  update.onclick = applyUpdate;
  controls.disabled = false;
  box.focus();
}

start().catch((error) => status.textContent = `The items could not be loaded. ${error}`);
