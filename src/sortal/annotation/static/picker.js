// A box that completes type names, and the types chosen in it.

import { element, lastPart, parentOf } from "./base.js";

const MOST_OPTIONS = 50;

const plain = (text) => text.toLowerCase().replace(/[\s_/-]+/g, " ").trim();

export class Picker {
  // types: [name, description] pairs. onDone is called for Enter in the empty box.
  constructor(home, types, onDone) {
    this.entries = types
      .map(([name, description]) => ({ name, description, last: plain(lastPart(name)), whole: ` ${plain(name)}` }))
      .sort((a, b) => !parentOf(b.name) - !parentOf(a.name) || a.last.length - b.last.length);
    this.chosen = [];
    this.options = [];
    this.chips = element("div", { className: "chips" });
    this.list = element("ul", { id: `${home.id}-list`, role: "listbox", tabIndex: -1, hidden: true });
    this.input = element("input", {
      id: `${home.id}-input`,
      type: "text",
      role: "combobox",
      ariaAutoComplete: "list",
      autocomplete: "off",
      spellcheck: false,
      oninput: () => this.offer(this.input.value),
      onblur: () => this.close(),
      onkeydown: (event) => this.press(event, onDone),
    });
    this.input.setAttribute("aria-controls", this.list.id);
    this.list.onmousedown = (event) => event.preventDefault(); // keeps the focus in the box
    home.append(this.chips, this.input, this.list);
  }

  set(names) {
    this.chosen = [...new Set(names)];
    this.input.value = "";
    this.close();
    this.chips.replaceChildren(
      ...this.chosen.map((name) => {
        const onclick = () => {
          this.set(this.chosen.filter((it) => it !== name));
          this.input.focus();
        };
        return element("button", { ariaLabel: `Remove ${name}`, onclick }, name);
      }),
    );
  }

  add(name) {
    this.set([...this.chosen, name]);
    this.input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // The name itself, then names that start so, have a word that starts so, or hold it anywhere.
  matches(query) {
    const ranks = [[], [], [], []];
    for (const entry of this.entries) {
      if (!entry.whole.includes(query)) continue;
      const isExact = entry.last === query || entry.whole === ` ${query}`;
      ranks[isExact ? 0 : entry.last.startsWith(query) ? 1 : entry.whole.includes(` ${query}`) ? 2 : 3].push(entry);
    }
    return ranks.flat().slice(0, MOST_OPTIONS);
  }

  offer(typed, evenIfEmpty = false) {
    if (!typed.trim() && !evenIfEmpty) return this.close();
    this.options = this.matches(plain(typed));
    const items = this.options.map(({ name, description }, at) => {
      const onclick = () => this.add(name);
      const properties = { id: `${this.list.id}-${at}`, role: "option", onclick };
      return element("li", properties, name, element("small", {}, description));
    });
    this.list.replaceChildren(...(items.length ? items : [element("li", { className: "faint" }, "No such type")]));
    this.list.hidden = false;
    this.input.ariaExpanded = true;
    this.point(0);
  }

  point(at) {
    if (!this.options.length) return;
    this.at = (at + this.options.length) % this.options.length;
    [...this.list.children].forEach((item, number) => (item.ariaSelected = number === this.at));
    this.input.setAttribute("aria-activedescendant", `${this.list.id}-${this.at}`);
    this.list.children[this.at].scrollIntoView({ block: "nearest" });
  }

  close() {
    this.options = [];
    this.list.hidden = true;
    this.input.ariaExpanded = false;
    this.input.removeAttribute("aria-activedescendant");
  }

  press(event, onDone) {
    const { key } = event;
    const typed = this.input.value;
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    if (key === "ArrowDown" || key === "ArrowUp") {
      if (this.list.hidden) this.offer(typed, true);
      else this.point(this.at + (key === "ArrowDown" ? 1 : -1));
    } else if (key === "Enter") {
      if (this.options.length) this.add(this.options[this.at].name);
      else if (typed.trim()) this.offer(typed);
      else if (!event.repeat) onDone();
    } else if (key === "Escape") {
      this.set(this.chosen);
    } else if (key === "Backspace" && !typed && !event.repeat) {
      this.set(this.chosen.slice(0, -1));
    } else return;
    event.preventDefault();
  }
}
