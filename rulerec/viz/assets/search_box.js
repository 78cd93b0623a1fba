// A combo box whose matches come from the server, or from its own suggestions; ui/common/search_box.py is the other end. Labels go in as text.
const PAUSE_MS = 120; // of typing, before the server is asked

export default function ({ data, key, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".rr-search");
  root.box ??= new SearchBox(root, `rr-search-${key}`.replace(/\W/g, "-"));
  root.box.update(data, setTriggerValue);
}

class SearchBox {
  constructor(root, id) {
    this.root = root;
    this.input = root.querySelector("input");
    this.panel = root.querySelector(".rr-search-panel");
    this.list = root.querySelector("[role=listbox]");
    this.list.id = id;
    this.input.setAttribute("aria-controls", id);
    this.input.onfocus = () => this.open();
    this.input.onclick = () => this.panel.hidden && this.open();
    this.input.onblur = () => this.close();
    this.input.oninput = () => this.ask();
    this.input.onkeydown = (event) => this.press(event);
    this.panel.onmousedown = (event) => event.preventDefault(); // or the box would close before the click
  }

  get typed() {
    return this.input.value.trim();
  }

  update(data, send) {
    this.data = data;
    this.send = send;
    this.input.ariaLabel = this.list.ariaLabel = data.label;
    this.root.querySelector("label span").textContent = data.hideLabel ? "" : data.label;
    this.input.placeholder = data.hint;
    if (this.panel.hidden) this.input.value = this.input.title = data.value;
    else if (data.query && data.query === this.typed) this.offer(data.query, data.found);
  }

  open() {
    this.panel.hidden = false;
    this.input.ariaExpanded = "true";
    this.input.value = "";
    this.offer("", this.data.suggestions);
  }

  close() {
    clearTimeout(this.timer);
    this.panel.hidden = true;
    this.input.ariaExpanded = "false";
    this.input.removeAttribute("aria-activedescendant");
    this.input.value = this.data.value;
    this.entered = false;
  }

  ask() {
    clearTimeout(this.timer);
    this.entered = false;
    if (!this.typed) this.offer("", this.data.suggestions);
    else if (!this.data.asksServer) this.offer(this.typed, this.matchingSuggestions());
    else if (this.typed === this.data.query) this.offer(this.typed, this.data.found);
    else this.timer = setTimeout(() => this.send("query", this.typed), PAUSE_MS);
  }

  matchingSuggestions() {
    const words = this.typed.toLowerCase().split(/\s+/);
    return this.data.suggestions.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
  }

  offer(query, options) {
    this.answered = query;
    this.options = options;
    this.list.replaceChildren(...options.map((option, place) =>
      Object.assign(document.createElement("div"), {
        id: `${this.list.id}-${place}`, role: "option", textContent: option.label, onclick: () => this.pick(option),
      })));
    const nothing = options.length ? "" : `Nothing matches. ${this.data.covers}`;
    this.panel.querySelector("p").textContent = query ? nothing : this.data.about;
    this.point(query ? 0 : -1);
    if (this.entered && options.length) this.pick(options[0]);
  }

  point(place) {
    this.place = place;
    [...this.list.children].forEach((row, other) => (row.ariaSelected = String(other === place)));
    const row = this.list.children[place];
    if (!row) return this.input.removeAttribute("aria-activedescendant");
    this.input.setAttribute("aria-activedescendant", row.id);
    row.scrollIntoView({ block: "nearest" });
  }

  press(event) {
    const last = this.options.length - 1;
    if (event.key === "ArrowDown") this.point(Math.min(this.place + 1, last));
    else if (event.key === "ArrowUp") this.point(Math.max(this.place - 1, 0));
    else if (event.key === "Escape") this.input.blur();
    else if (event.key !== "Enter") return;
    else if (this.answered !== this.typed) this.entered = true; // the best match is taken when it comes
    else if (this.options[this.place]) this.pick(this.options[this.place]);
    event.preventDefault();
  }

  pick(option) {
    this.input.blur();
    this.input.value = option.label;
    this.send("picked", option.id);
  }
}
