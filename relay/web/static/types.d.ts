// What the server sends and takes. The docstring of ../seat/routes.py describes each.

interface Invocation {
  command: string;
  arguments?: Record<string, string>;
  acting?: string;
  comment?: string;
  wait?: string | null;
  scope?: Scope;
  within?: "" | "main" | "private";
}
interface Scope {
  kind:
    | "character"
    | "clock"
    | "meter"
    | "rating"
    | "note"
    | "GM note"
    | "list"
    | "handout"
    | "side scene";
  name?: string;
}
type Post = { text: string } | { invocation: Invocation };

/** The choices under To and As. */
interface Address {
  to: string;
  voice: string;
  editing?: Editing;
}

/** The post that a text is a new wording of: its id, and its text when Edit was pressed. */
interface Editing {
  post: string;
  original: string;
}

interface Button {
  label: string;
  invocation: Invocation;
  asks?: boolean;
  odds?: string | null;
}

interface Shortcut {
  name: string;
  title: string;
  pane: "sheet" | "desk" | "table";
  for_gms: boolean;
}

interface Listed {
  name: string;
  title: string;
  summary: string;
  group: string;
  about_character: boolean;
  only_looks: boolean;
}

/** As in ../../text/form.py. */
interface Field {
  key: string;
  label: string;
  control: "text" | "lines" | "number" | "choice" | "tick";
  value: string;
  section: string;
  folded: boolean;
  required: boolean;
  half: boolean;
  options: [string, string][];
  example: string;
  hint: string;
  lowest: number | null;
  highest: number | null;
  step: number;
}

interface FilledForm {
  title: string;
  character: string | null;
  summary: string;
  fields: Field[];
  headline: string;
  notes: string[];
  problem: string;
  actions: Button[];
}

interface Track {
  name: string;
  steps: string[];
  at: string;
}

interface Line {
  id: string;
  kind: string;
  audience: "table" | "scene" | "gms" | "you";
  at: number;
  html: string;
  speaker: string | null;
  entry: string | null;
  markdown?: string | null;
  removable?: boolean;
  mine: boolean;
  actions: Button[];
  unread?: boolean;
  cursor?: string;
  bookmark?: string;
  elsewhere?: string;
  scene?: string;
  reveals?: string;
  link?: string | null;
  code?: string;
}

interface StoryPage {
  lines: Line[];
  earlier: string | null;
  later: string | null;
  target: string | null;
  unread: number;
  skipped: boolean;
  sight: string;
  cursor: string;
}

interface News {
  lines: Line[];
  changed: { id: string; line: Line | null }[];
  cursor: string;
}

interface Answer {
  ok: boolean;
  lost: boolean;
  game: number | null;
  lines: Line[];
  rest: string | null;
}

interface Completions {
  usage: string | null;
  command: {
    name: string;
    audience: string;
    whole_game: boolean;
    takes_lines: boolean;
  } | null;
  completions: { text: string; label: string; detail: string }[];
}

interface Meter {
  name: string;
  value: number;
  minimum: number;
  maximum: number;
  hidden?: boolean;
  in_scene?: boolean;
  for_anyone?: boolean;
}

interface RandomList {
  name: string;
  hidden: boolean;
  deck: boolean;
  shared: boolean;
}

interface Pack {
  name: string;
  hidden: boolean;
  shared: boolean;
}

interface Handout {
  name: string;
  hidden: boolean;
}

interface HouseRule {
  name: string;
  meaning: string;
  value: string;
  takes: string;
  options: string[] | null;
}

interface Tab {
  name: string;
  open: boolean;
  revealed: boolean;
  characters: string[];
  watched: boolean;
  unread: boolean;
  waiting: boolean;
}

interface Rating {
  name: string;
  score: number;
  group: string;
  hidden: boolean;
  odds: string | null;
  rolls: boolean;
}

interface Character {
  id: string;
  name: string;
  player: string | null;
  state: string;
  npc: boolean;
  in_play: boolean;
  present: boolean;
  mine: boolean;
  controlled: boolean;
  meters: Meter[];
  version: string;
}

interface Sheet extends Character {
  scale: number;
  ratings: Rating[];
  can_roll: boolean;
  tracks: (Track & { detail: string })[];
  details: Record<string, string>;
  notes: string[];
  private_notes: string[];
  gm_notes: string[];
  advances: number;
}

interface Wait {
  html: string;
  detail: string;
  character: string | null;
  tracks: Track[];
  on: string[];
  on_each: boolean;
  mine: boolean;
  since: number | null;
  contest: string | null;
  choices: Button[];
  more: Button[];
}

interface Person {
  name: string;
  where: string;
  online: boolean | null;
  roles: string[];
  gm: boolean;
  takes_part: boolean;
  banned: boolean;
  me: boolean;
}

interface Lobby {
  version: string;
  player: number;
  games: { id: number; name: string; unread: boolean; waiting: boolean }[];
  shelved: { name: string; runs: boolean }[];
  game: null;
  me: { name: string; gm: boolean };
}

interface Table extends Omit<Lobby, "game" | "me" | "shelved"> {
  game: {
    name: string;
    scene: string | null;
    chronicle: string | null;
    time: string | null;
    rules_file: boolean;
    session: boolean;
    invited: boolean;
    forgotten: number;
  };
  me: {
    name: string;
    gm: boolean;
    chair: string[];
    shortcuts: Shortcut[];
    character: string | null;
    playing: string | null;
    may_add: boolean;
    voice: string | null;
  };
  tab: string;
  tabs: Tab[];
  sight: string;
  sheets: Sheet[];
  cast: Character[];
  waits: Wait[];
  clocks: Meter[];
  lists: RandomList[];
  packs: Pack[];
  handouts: Handout[];
  turns: {
    round: number;
    turn: number;
    places: { name: string; score: number; character: string | null }[];
  } | null;
  here: Person[];
  banned: { name: string; label: string }[];
}

type State = Lobby | Table;
type Child = Node | string | false | null | undefined | Child[];
