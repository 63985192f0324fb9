// A tile's objects: which is selected, and the commands that start, correct, rename and drop them.

import { notify } from "./dom.js";
import { covers } from "./masks.js";

const nearby = 20; // on the screen, from a click that awaits its mask to one that repeats it
const listedWithin = 10_000; // milliseconds from a seed's reply; an object that is not listed by then has gone

// A Handle stands for an object from the click that starts it, before it has an id or a name. Commands go by name, and
// names change. So each waits for the reply to the one before, and only then takes the name.
class Handle {
  id = 0;
  name = "";
  visible = true;
  turn = Promise.resolve();
  #former = new Set(); // names that pictures and lists on their way may still have

  rename(to) {
    this.#former.add(this.name).delete(to);
    this.name = to;
  }

  hear({ id, name, visible }) {
    Object.assign(this, { id, visible });
    if (this.#former.has(name)) return;
    this.#former.clear();
    this.name = name;
  }
}

export class Objects {
  selected = null; // a Handle
  marks = new Set(); // prompts that await their replies, or then their masks
  #tile;
  #listed = new Map(); // by id
  #starting = new Set(); // not listed yet

  constructor(tile) {
    this.#tile = tile;
  }

  get all() {
    return [...this.#listed.values(), ...this.#starting];
  }

  // update takes in what the server lists.
  update(objects) {
    const known = new Map(this.all.map((handle) => [handle.id, handle]));
    this.#listed = new Map(objects.map(({ id }) => [id, known.get(id) ?? new Handle()]));
    for (const object of objects) {
      this.#listed.get(object.id).hear(object);
      this.#starting.delete(this.#listed.get(object.id));
    }
    if (!this.#starting.has(this.selected)) this.selected = this.#listed.get(this.selected?.id) ?? null;
  }

  // unmark forgets the prompts whose masks a result has.
  unmark(result) {
    for (const mark of this.marks) {
      if ("frame" in mark && (result?.state !== "held" || result.tracked_frame > mark.frame)) this.marks.delete(mark);
    }
  }

  select(handle) {
    this.selected = handle;
    this.#tile.refresh();
  }

  click(at, tool, result) {
    if (at[0] < 0 || at[1] < 0 || at[0] >= result.width || at[1] >= result.height || !this.#clickable()) return;
    const under = this.#under(at, result), mark = { from: at, off: tool === "cut" };
    const prompt = { points: [at], labels: [mark.off ? 0 : 1], frame: result.frame };
    if (tool === "track") {
      const repeated = [...this.marks].find(({ from, to }) => !to && Math.hypot(from[0] - at[0], from[1] - at[1]) * this.#tile.scale < nearby);
      const meant = under[0] ?? repeated?.starts;
      return meant ? this.select(meant) : this.#seed(mark, prompt);
    }
    // A cut is for what lies under it. With no object at all, the tracker chooses one.
    const elsewhere = mark.off && under.length > 0 && !under.includes(this.selected) && !this.#starting.has(this.selected);
    this.#refine(elsewhere ? under[0] : this.selected, mark, prompt);
  }

  drag({ from, to }, tool) {
    if (!this.#clickable()) return;
    const { result } = this.#tile, mark = { from, to, off: tool === "cut" };
    const prompt = { box: [Math.min, Math.max].flatMap((pick) => [pick(from[0], to[0]), pick(from[1], to[1])]), frame: result.frame };
    if (tool === "track") return this.#seed(mark, prompt);
    if (tool === "whole") return this.#refine(this.selected, mark, prompt);
    const meant = this.selected ?? this.#under([(from[0] + to[0]) / 2, (from[1] + to[1]) / 2], result)[0];
    if (meant) this.#refine(meant, mark, { ...prompt, part: tool });
    else notify("First select the object that this is a part of.", true);
  }

  // remove drops what is at a point, or with none, what is selected.
  remove(at) {
    const meant = at ? this.#under(at, this.#tile.result)[0] : this.selected;
    if (meant) this.drop(meant);
  }

  drop(handle) {
    this.#starting.delete(handle);
    this.select(handle === this.selected ? null : this.selected);
    return this.#send(handle, "drop", { op: "drop" });
  }

  rename(handle, to) {
    return this.#send(handle, "rename", { op: "rename", to });
  }

  // A camera that has moved to another worker counts its frames anew, so an old picture's number means nothing.
  #clickable() {
    const { live, name } = this.#tile;
    if (!live) notify(`${name} is not live, so its picture cannot be clicked on.`, true);
    return live;
  }

  // #under begins with the smallest.
  #under(at, result) {
    const there = result.objects.filter(({ mask }) => mask && covers(mask, at)).sort((a, b) => a.area - b.area);
    return there.map(({ id }) => this.#listed.get(id)).filter(Boolean);
  }

  #seed(mark, prompt) {
    const handle = (mark.starts = new Handle());
    this.#starting.add(handle);
    handle.turn = this.#marked(mark, prompt, this.#tile.send("track that", { op: "seed", ...prompt })).then((reply) => {
      if (reply) Object.assign(handle, { id: reply.id, name: reply.name });
      setTimeout(() => this.#starting.delete(handle) && this.#tile.refresh(), reply ? listedWithin : 0);
      this.#tile.refresh();
    });
    this.select(handle);
  }

  async #refine(handle, mark, prompt) {
    const body = { op: "refine", ...prompt };
    if (handle) this.select(handle);
    const reply = await this.#marked(mark, prompt, handle ? this.#send(handle, "correct", body) : this.#tile.send("correct that", body));
    if (!handle) this.selected ??= this.#listed.get(reply?.id) ?? null;
    this.#tile.refresh();
  }

  async #marked(mark, prompt, request) {
    this.marks.add(mark);
    const reply = await request;
    if (reply) mark.frame = reply.frame ?? prompt.frame;
    else this.marks.delete(mark);
    return reply;
  }

  // #send resolves to the reply, or to null. If the object's seed was refused, the user has been told so.
  #send(handle, verb, body) {
    return (handle.turn = handle.turn.then(async () => {
      const reply = handle.name ? await this.#tile.send(`${verb} ${handle.name}`, { name: handle.name, ...body }) : null;
      if (reply && body.to) handle.rename(body.to);
      return reply;
    }));
  }
}
