// The map of items in the app: zooming, labels, pointing and clicking. ui/items/map_view.py is the other end.
// The land comes as SVG in the map's own coordinates. Labels are placed here, in pixels, and go in as text.

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 14; // pixels around the whole map
const MOST_ZOOM = 8;
const MOST_AUTOMATIC_ZOOM = 3.2;
const REACH = 16; // how near the pointer must be to a dot
const FLIGHT_MS = 300;
const LINE_HEIGHT = 1.1;

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".rr-map");
  root.map ??= new ItemMap(root);
  root.map.update(data, setTriggerValue);
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const grown = (box, by) => ({ left: box.left - by, right: box.right + by, top: box.top - by, bottom: box.bottom + by });

function element(name, attributes, ...children) {
  const made = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

// The same bend as the links of the land.
function curve([x1, y1], [x2, y2]) {
  return `M${x1} ${y1}Q${(x1 + x2) / 2 + 0.12 * (y2 - y1)} ${(y1 + y2) / 2 - 0.12 * (x2 - x1)} ${x2} ${y2}`;
}

class ItemMap {
  constructor(root) {
    this.root = root;
    this.svg = root.querySelector("svg");
    [this.land, this.marks, this.labels, this.pointed] = this.svg.children;
    this.tip = root.querySelector(".rr-map-tip");
    this.ruler = document.createElement("canvas").getContext("2d");
    this.fingers = new Map();
    this.listen();
    new ResizeObserver(() => this.resize()).observe(root);
    document.fonts.addEventListener("loadingdone", () => this.resize());
  }

  update(data, send) {
    this.send = send;
    const isNewLand = data.land !== this.data?.land;
    const isNewSubject = data.subject !== this.data?.subject;
    this.data = data;
    this.svg.ariaLabel = data.alt;
    if (isNewLand) {
      this.land.innerHTML = data.land;
      this.circles = [...this.land.querySelectorAll("circle")];
    }
    this.showStates();
    if (isNewLand) this.resize(true);
    else if (isNewSubject) this.flyTo(this.viewOfSubject());
    else this.draw();
  }

  // `data.roles` gives some dots a role: chosen, partner, member, liked or recommended. The others then fade.
  showStates() {
    const { roles, muted } = this.data;
    this.root.classList.toggle("muted", muted);
    this.root.classList.toggle("has-roles", Object.keys(roles).length > 0);
    this.circles.forEach((circle, place) => circle.setAttribute("class", roles[place]?.join(" ") ?? ""));
  }

  // ---- The view: the point of the map at the middle of the picture, and a zoom at which 1 shows everything.

  resize(isNewLand = false) {
    const isFirst = isNewLand || !this.width;
    this.width = this.root.clientWidth;
    this.height = this.root.clientHeight;
    if (!this.width || !this.data) return;
    const fit = Math.min((this.width - 2 * MARGIN) / this.data.width, (this.height - 2 * MARGIN) / this.data.height);
    this.fit = Math.min(fit, 1.6); // a handful of items must not fill the screen
    this.widths = new Map();
    this.font = getComputedStyle(this.root).fontFamily;
    this.show(isFirst ? this.viewOfSubject() : this.view);
  }

  get wholeView() {
    return { x: this.data.width / 2, y: this.data.height / 2, zoom: 1 };
  }

  viewOfSubject() {
    const dots = this.data.framed.map((place) => this.data.dots[place]);
    if (!dots.length) return this.wholeView;
    const [xs, ys] = [dots.map((dot) => dot.x), dots.map((dot) => dot.y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const scale = Math.min((this.width - 130) / (right - left), (this.height - 90) / (bottom - top));
    return { x: (left + right) / 2, y: (top + bottom) / 2, zoom: clamp(scale / this.fit, 1, MOST_AUTOMATIC_ZOOM) };
  }

  // Keeps the map in the picture. The closer the view, the further it may go past the edge.
  bounded({ x, y, zoom }) {
    zoom = clamp(zoom, 1, MOST_ZOOM);
    const play = (1 - 1 / zoom ** 1.3) / 2;
    const within = (value, length) => clamp(value, length * (0.5 - play), length * (0.5 + play));
    return { x: within(x, this.data.width), y: within(y, this.data.height), zoom };
  }

  show(view) {
    this.flight?.cancel();
    this.view = this.bounded(view);
    this.draw();
  }

  // Draws the new view once, and lets the browser glide it in from the old one. Labels then do not flicker on the way.
  flyTo(target) {
    if (!this.view) return;
    const [from, fromScale] = [this.view, this.scale];
    this.show(target);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const [x, y] = [(this.view.x - from.x) * fromScale, (this.view.y - from.y) * fromScale];
    const transform = [`translate(${x}px, ${y}px) scale(${fromScale / this.scale})`, "none"];
    this.flight = this.svg.animate({ transform }, { duration: FLIGHT_MS, easing: "ease-out" });
  }

  // The view after zooming by a factor, with the map's point under this pixel staying there.
  zoomedAt([pixelX, pixelY], factor) {
    const zoom = clamp(this.view.zoom * factor, 1, MOST_ZOOM);
    const shift = (1 / this.view.zoom - 1 / zoom) / this.fit;
    return { x: this.view.x + (pixelX - this.width / 2) * shift, y: this.view.y + (pixelY - this.height / 2) * shift, zoom };
  }

  get scale() {
    return this.fit * this.view.zoom;
  }

  get dotsApart() {
    return this.scale * Math.sqrt((this.data.width * this.data.height) / this.data.dots.length);
  }

  pixelOf({ x, y }) {
    return [this.width / 2 + (x - this.view.x) * this.scale, this.height / 2 + (y - this.view.y) * this.scale];
  }

  // Dots grow more slowly than the map, which makes room for labels.
  radiusOf(place) {
    const radius = this.data.dots[place].radius * Math.min(this.scale ** 0.5, 1.7);
    const role = this.data.roles[place]?.[0];
    return Math.max(radius, { chosen: 8, recommended: 8.5, liked: 4.5, partner: 4.5 }[role] ?? 0);
  }

  // ---- Drawing

  draw() {
    if (!this.view) return;
    const [left, top] = this.pixelOf({ x: 0, y: 0 });
    this.land.setAttribute("transform", `translate(${left} ${top}) scale(${this.scale})`);
    this.circles.forEach((circle, place) => circle.setAttribute("r", this.radiusOf(place) / this.scale));
    this.root.classList.toggle("zoomed", this.view.zoom > 1.01);
    this.drawMarks();
    this.drawLabels();
    this.point(null);
  }

  // The lines from the chosen item to its partners, and the ranks of the recommendations.
  drawMarks() {
    const { dots, spokes, ranks } = this.data;
    const lines = spokes.map(([from, to]) =>
      element("path", { d: curve(this.pixelOf(dots[from]), this.pixelOf(dots[to])) }));
    const raised = [...new Set([...spokes.flat(), ...Object.keys(ranks).map(Number)])].map((place) => this.dotAt(place));
    const numbers = Object.entries(ranks).map(([place, rank]) => {
      const [x, y] = this.pixelOf(dots[place]);
      return element("text", { x, y: y + 3.8 }, String(rank));
    });
    this.marks.replaceChildren(...lines, ...raised, ...numbers);
  }

  // A copy of a dot, to lie above lines.
  dotAt(place) {
    const [cx, cy] = this.pixelOf(this.data.dots[place]);
    const copy = this.circles[place].cloneNode();
    Object.entries({ cx, cy, r: this.radiusOf(place) }).forEach(([name, value]) => copy.setAttribute(name, value));
    return copy;
  }

  // Labels take turns, the most important first, and each is left out if it would touch an earlier one.
  drawLabels() {
    const { dots, islands, roles, order } = this.data;
    const hasRoles = Object.keys(roles).length > 0;
    this.taken = [this.boxOf(this.root.querySelector(".rr-zoom"))];
    this.placed = [];
    this.dotBoxes = dots.map((_, place) => this.dotBox(place));
    const marked = order.filter((place) => roles[place]);
    // No label may cover a dot that has a role, apart from the many members of a group.
    this.taken.push(...marked.filter((place) => roles[place][0] !== "member").map((place) => this.dotBoxes[place]));
    const chosenFirst = marked.filter((place) => !this.data.muted || roles[place][0] !== "liked");
    chosenFirst.forEach((place) => this.placeItem(place, 1));
    islands.forEach((island) => this.placeIsland(island, hasRoles));
    marked.filter((place) => !chosenFirst.includes(place)).forEach((place) => this.placeItem(place, 2));
    // From afar, labels keep their distance, so that the land shows between them.
    const space = clamp(21 - 0.3 * this.dotsApart, 3, 13) + (hasRoles ? 6 : 0);
    if (!(hasRoles && this.view.zoom < 1.5)) dots.forEach((_, place) => roles[place] || this.placeItem(place, space));
    this.labels.replaceChildren(...this.placed.map((label) => label.text));
    const named = new Set(this.placed.map((label) => label.place));
    this.circles.forEach((circle, place) => circle.toggleAttribute("data-named", named.has(place)));
  }

  placeIsland(island, isFaint) {
    const size = clamp(14.5 * this.scale ** 0.5, 11, 17);
    const [width, height] = this.sizeOf(island.lines, size, 700);
    const [x, y] = this.pixelOf(island);
    const inside = clamp(x, width / 2 + 2, this.width - width / 2 - 2);
    if (Math.abs(inside - x) > width / 3) return;
    const leeway = Math.max(size, this.dotsApart / 4);
    const spots = [0, -0.5, 0.5, -1, 1].map((shift) => [inside - width / 2, y - height / 2 + shift * leeway]);
    const look = { class: isFaint ? "island faint" : "island", style: `--tone:${island.color}`, "font-weight": 700 };
    this.place({ lines: island.lines, size, width, height, spots, space: 2, look });
  }

  placeItem(place, space) {
    const dot = this.data.dots[place];
    const [x, y] = this.pixelOf(dot);
    if (x < 0 || y < 0 || x > this.width || y > this.height) return;
    const role = this.data.roles[place]?.[0];
    const size = role === "chosen" ? 14 : clamp(10.5 + this.scale, 11, 13);
    const weight = role && role !== "member" && role !== "liked" ? 600 : 400;
    const [width, height] = this.sizeOf(dot.lines, size, weight);
    const gap = this.radiusOf(place) + 1.5;
    const spots = [[x - width / 2, y + gap], [x - width / 2, y - gap - height]];
    for (const top of role ? [y - height / 2, y - size / 2, y - height + size / 2] : []) {
      spots.push([x + gap + 1, top], [x - gap - 1 - width, top]);
    }
    // Its own dot must be in the open too, or the label would seem to name another.
    const ownDot = this.dotBoxes[place];
    if (this.placed.some((label) => overlap(label.box, ownDot))) return;
    const look = { class: role ?? "", "font-weight": weight };
    if (this.place({ lines: dot.lines, size, width, height, spots, space, look, place })) this.taken.push(ownDot);
  }

  // Puts a label at the free spot where it hides the least of the dots, and says whether there was one.
  place({ lines, size, width, height, spots, space, look, place }) {
    const boxes = spots.map(([left, top]) => ({ left, top, right: left + width, bottom: top + height }));
    const isFree = (box) =>
      box.left >= 2 && box.top >= 2 && box.right <= this.width - 2 && box.bottom <= this.height - 2 &&
      !this.taken.some((other) => overlap(other, box)) &&
      !this.placed.some((label) => overlap(label.box, grown(box, space)));
    const hiding = (box) => this.dotBoxes.reduce((sum, dot) => sum + (overlap(dot, box) ? (dot.right - dot.left) ** 3 : 0), 0);
    const [box] = boxes.filter(isFree).sort((one, other) => hiding(one) - hiding(other));
    if (!box) return false;
    const spans = lines.map((line, row) =>
      element("tspan", { x: box.left + width / 2, y: box.top + size * (LINE_HEIGHT * row + 0.87) }, line));
    this.placed.push({ box, place, text: element("text", { ...look, "font-size": size }, ...spans) });
    return true;
  }

  sizeOf(lines, size, weight) {
    const name = `${weight} ${lines}`;
    if (!this.widths.has(name)) {
      this.ruler.font = `${weight} 100px ${this.font}`;
      this.widths.set(name, Math.max(...lines.map((line) => this.ruler.measureText(line).width)) / 100);
    }
    return [this.widths.get(name) * size, lines.length * LINE_HEIGHT * size];
  }

  dotBox(place) {
    const [x, y] = this.pixelOf(this.data.dots[place]);
    return grown({ left: x, right: x, top: y, bottom: y }, this.radiusOf(place));
  }

  boxOf({ offsetLeft: left, offsetTop: top, offsetWidth, offsetHeight }) {
    return { left, top, right: left + offsetWidth, bottom: top + offsetHeight };
  }

  // ---- The pointer

  // The dot whose label is at this pixel, or else the nearest one within reach.
  placeAt([x, y]) {
    const spot = { left: x, right: x, top: y, bottom: y };
    const label = this.placed.find((one) => one.place !== undefined && overlap(one.box, spot));
    if (label) return label.place;
    const distances = this.data.dots.map((dot) => this.pixelOf(dot)).map(([dotX, dotY]) => Math.hypot(dotX - x, dotY - y));
    const nearest = Math.min(...distances);
    return nearest <= REACH ? distances.indexOf(nearest) : null;
  }

  // Lights a dot and its links, and names it in a tip. With null, nothing.
  point(place) {
    this.tip.hidden = place === null;
    this.root.classList.toggle("pointing", place !== null);
    if (place === null) return this.pointed.replaceChildren();
    const { dots, islands, counted } = this.data;
    const dot = dots[place];
    const [x, y] = this.pixelOf(dot);
    const lines = dot.links.map((other) => element("path", { d: curve([x, y], this.pixelOf(dots[other])) }));
    this.pointed.replaceChildren(...lines, ...[...dot.links, place].map((one) => this.dotAt(one)));
    this.tip.firstElementChild.textContent = dot.title;
    this.tip.lastElementChild.textContent = `${dot.holders.toLocaleString("en")} ${counted}. Group: ${islands[dot.group].name}`;
    const { offsetWidth: width, offsetHeight: height } = this.tip;
    this.tip.style.left = `${clamp(x - width / 2, 4, this.width - width - 4)}px`;
    this.tip.style.top = `${y > height + 20 ? y - height - 14 : y + 14}px`;
  }

  listen() {
    const pixelOf = (event) => {
      const { left, top } = this.root.getBoundingClientRect();
      return [event.clientX - left, event.clientY - top];
    };
    const [zoomIn, zoomOut, whole] = this.root.querySelectorAll(".rr-zoom button");
    const middle = () => [this.width / 2, this.height / 2];
    zoomIn.onclick = () => this.flyTo(this.zoomedAt(middle(), 1.7));
    zoomOut.onclick = () => this.flyTo(this.zoomedAt(middle(), 1 / 1.7));
    whole.onclick = () => this.flyTo(this.wholeView);

    this.svg.onpointerdown = (event) => {
      this.travelled = this.fingers.size ? Infinity : 0;
      this.fingers.set(event.pointerId, pixelOf(event));
      this.svg.setPointerCapture(event.pointerId);
    };
    this.svg.onpointermove = (event) => {
      if (this.fingers.has(event.pointerId)) this.drag(event.pointerId, pixelOf(event));
      else this.point(this.placeAt(pixelOf(event)));
    };
    this.svg.onpointerup = this.svg.onpointercancel = (event) => this.fingers.delete(event.pointerId);
    // Pointing at an item's name beside the map finds it on the map.
    this.root.closest(".st-key-explorer").onpointerover = (event) => {
      if (this.root.contains(event.target) || !this.view) return;
      const place = this.data.dots.findIndex((dot) => dot.id === event.target.dataset?.item);
      this.point(place < 0 ? null : place);
    };
    this.svg.onpointerleave = () => this.point(null);
    this.svg.onclick = (event) => {
      const place = this.placeAt(pixelOf(event));
      // The map moves after a click, so the second of a double click would land on another item.
      if (place !== null && this.travelled < 6 && event.detail < 2) this.send("picked", this.data.dots[place].id);
    };
    this.svg.addEventListener("wheel", (event) => {
      // Someone who is scrolling the page past the whole map does not mean to zoom.
      const isScrolling = event.deltaY > 0 || this.root.getBoundingClientRect().top < 60;
      if (this.view.zoom === 1 && isScrolling && !event.ctrlKey) return;
      event.preventDefault();
      this.show(this.zoomedAt(pixelOf(event), Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002))));
    }, { passive: false });
  }

  // One finger pans. Two pinch, around the one that stayed.
  drag(finger, [x, y]) {
    const [lastX, lastY] = this.fingers.get(finger);
    const other = [...this.fingers].find(([id]) => id !== finger)?.[1];
    this.fingers.set(finger, [x, y]);
    this.travelled += Math.hypot(x - lastX, y - lastY);
    if (other) {
      const spread = (fromX, fromY) => Math.max(Math.hypot(fromX - other[0], fromY - other[1]), 1);
      this.show(this.zoomedAt(other, spread(x, y) / spread(lastX, lastY)));
    } else {
      this.show({ ...this.view, x: this.view.x - (x - lastX) / this.scale, y: this.view.y - (y - lastY) / this.scale });
    }
  }
}
