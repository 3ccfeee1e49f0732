// The shapes of the API (see openapi.yaml), and those that the page's modules share.

type Value = null | boolean | number | string | import('./json.js').Exact | Value[] | Fields;
interface Fields {
  [key: string]: Value;
}
/** The way to a value inside an item: keys, and indexes of lists. */
type Keys = (string | number)[];

/** An item as its form shows it, or as readers see it. */
interface Definition {
  name: string;
  hash?: string;
  kind?: string;
  parent?: string;
  template?: boolean;
  tags?: string[];
  labels?: Record<string, string>;
  fields?: Fields;
  more_parents?: string[];
  /** The operands of relative changes as they are typed, by layer, operation and path. */
  changes?: Record<string, Record<string, Record<string, string>>>;
}
/** What layers and relative changes have done to a value. */
interface Mark {
  layers?: string[];
  relative?: string;
  saves_to?: string;
}
interface ExplainedStep {
  op: string;
  item?: string;
  layer?: string;
  place?: Place;
  operand?: Value;
  formula?: string;
  value?: Value;
  overridden?: boolean;
  skipped?: string;
}
interface ExplainedValue {
  path: string;
  at?: string;
  value?: Value;
  steps: ExplainedStep[];
}
interface Explanation {
  name: string;
  values: ExplainedValue[];
  set_aside?: { item: string; by: string; place: Place }[];
  notes?: string[];
}
interface Layer {
  name: string;
  needs?: string[];
  only_patches?: boolean;
}
interface Type {
  base: 'any' | 'bool' | 'int' | 'uint' | 'float' | 'string' | 'enum' | 'ref' | 'list' | 'map' | 'record';
  text: string;
  record?: string;
  values?: string[];
  kinds?: string[];
  key?: Type;
  elem?: Type;
  fields?: Field[];
  open?: boolean;
  min?: Value;
  max?: Value;
  format?: 'datetime' | 'date' | 'duration' | 'asset' | 'flags' | 'text';
  spellings?: Record<string, string[]>;
  by?: string;
  tag?: string;
  cases?: Record<string, Type>;
  single?: boolean;
  ordered?: boolean;
}
interface Field {
  name: string;
  description?: string;
  type: Type;
  default?: Value;
  formula?: string;
  required?: boolean;
  unique?: boolean;
  id?: boolean;
}
interface Count {
  name: string;
  items: number;
}
interface Column {
  path: string;
  keys: string[];
  items: number;
  kinds: Record<string, number>;
  number: boolean;
  compound: boolean;
}
interface Link {
  name: string;
  hash: string;
  kind?: string;
  label?: string;
  path?: string;
}
interface Links {
  total: number;
  items: Link[];
}
interface Registry {
  name: string;
  revision: number;
  items: number;
  read_only: boolean;
  built: boolean;
  time_zone: string;
  languages: Count[];
  columns: Column[];
  templates: Link[];
  kinds: Record<string, Type>;
  records: Record<string, Type>;
  layers?: { declared: Layer[]; chosen: string[]; on: string[] };
}
interface Cell extends Mark {
  value?: Value;
  text?: string;
  inherited?: boolean;
  formula?: string;
  cell_formulas?: CellFormula[];
  asset?: string;
  match?: string[];
}
interface CellFormula {
  formula: string;
  place: string;
  layer?: string;
}
interface Row extends Link {
  match?: string[];
  match_field?: string;
  locked?: string;
  layers?: string[];
  added_by?: string;
  cells: Cell[];
}
interface ItemList {
  revision: number;
  total: number;
  partial: boolean;
  items: Row[];
  tags: Count[];
  kinds: Count[];
}
interface NameList {
  revision: number;
  names: string[];
}
interface RowList {
  revision: number;
  rows: Record<string, Row>;
}
interface SourceFile {
  layer?: string;
  file: string;
  sheet?: string;
  prefix?: string;
  kind?: string;
  key?: Keys[];
  templates?: boolean;
  kinds: Record<string, number>;
  last: string;
  last_of: Record<string, string>;
}
interface Plot {
  total: number;
  names: string[];
  x: number[];
  y?: number[];
}
interface Details {
  revision: number;
  etag: string;
  /** What the API calls the form. */
  definition: Definition;
  /** What it calls the definition, which a copy starts from. */
  stated: Definition & { $layers?: Definition[] };
  resolved: Definition;
  parent?: Definition;
  computed?: string[];
  parent_computed?: string[];
  redirects: string[];
  used_by: Links;
  children: Links;
  place?: string;
  locked?: string;
  layers?: string[];
  added_by?: string;
  /** The registry's chosen layers, with commas between. */
  layersSeen: string;
  marks?: Record<string, Mark>;
  cell_formulas?: Record<string, CellFormula[]>;
}
interface FieldChange {
  path: string;
  old?: Value;
  new?: Value;
}
interface Change {
  op: string;
  what: string;
  name?: string;
  old_name?: string;
  fields?: FieldChange[];
}
interface Outcome {
  revision: number;
  committed: boolean;
  name?: string;
  renamed?: Record<string, string>;
  retired?: string[];
  layers?: string[];
  files?: string[];
  warnings?: Problem[];
  skipped?: Places;
  recalculated?: Places;
  total: number;
  changes: Change[];
}
interface Places {
  total: number;
  places: Problem[];
}
interface Commit {
  revision: number;
  time: string;
  author: string;
  message: string;
  added: number;
  changed: number;
  removed: number;
  fields?: FieldChange[];
}
interface CommitList {
  total: number;
  commits: Commit[];
}
interface Problem extends Place {
  item?: string;
  path?: string;
  message: string;
  suggestion?: string;
}
interface Place {
  file?: string;
  sheet?: string;
  line?: number;
  cell?: string;
}
interface Failure {
  error: string;
  problems?: Problem[];
  conflicts?: { item: string; path: string; now?: Value }[];
  hidden_by?: string;
  only_there?: boolean;
  skippable?: boolean;
}
interface Notice {
  revision: number;
  trouble?: Failure;
  warnings?: Problem[];
}
interface Filter {
  q: string;
  lang: string;
  tag: string[];
  kind: string;
  where: string;
  changed_by: string;
  missing: string;
  stale: string;
}

type Query = Record<string, string | number | boolean | string[] | undefined>;
type Child = Node | string | null | undefined | false | Child[];
/** A cell of the table, by its item and its column. */
interface Spot {
  name: string;
  path: string;
}
interface Choice {
  value: string;
  note?: string;
  /** The type of an asset, whose picture is shown. */
  asset?: string;
}
/** A part of the page. show is called whenever the address or the data changes. */
interface View {
  element: HTMLElement;
  show(): void;
}
