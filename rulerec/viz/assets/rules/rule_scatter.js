// Paints the scatter that viz/rules/rule_scatter.py lays out, and reports the box that is dragged on it.
// Places run from 0 to 1, upwards and to the right. Labels go in as text, so none is markup.

const REACH = 12; // pixels from a mark within which it is pointed at
const LEAST_DRAG = 5;

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".rr-scatter");
  const canvas = root.querySelector("canvas");
  if (root.text !== data.drawing) {
    root.text = data.drawing;
    root.drawing = JSON.parse(data.drawing);
    drawAxes(root.querySelector(".rr-axes"), root.drawing.axes);
  }
  canvas.ariaLabel = data.alt;
  root.box = data.box;
  root.sizes ??= new ResizeObserver(() => paint(root));
  root.sizes.observe(root);
  paint(root);

  let start = null;
  canvas.onpointerdown = (event) => {
    start = pointer(canvas, event);
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const now = pointer(canvas, event);
    showTip(root, start ? -1 : nearestMark(root, now));
    if (start) showBox(root, boxBetween(start, now));
  };
  canvas.onpointerup = (event) => {
    if (!start) return;
    root.box = chosenBox(root, start, pointer(canvas, event));
    start = null;
    paint(root);
    setTriggerValue("dragged", root.box ?? []);
  };
  canvas.onpointercancel = () => {
    start = null;
    paint(root);
  };
  canvas.onpointerleave = () => showTip(root, -1);
}

function pointer(canvas, event) {
  const frame = canvas.getBoundingClientRect();
  const within = (place) => Math.min(Math.max(place, 0), 1);
  return { x: within((event.clientX - frame.left) / frame.width), y: within((frame.bottom - event.clientY) / frame.height) };
}

const pixelsBetween = (root, a, b) => Math.hypot((a.x - b.x) * root.clientWidth, (a.y - b.y) * root.clientHeight);
const boxBetween = (a, b) => [Math.min(a.x, b.x), Math.max(a.x, b.x), Math.min(a.y, b.y), Math.max(a.y, b.y)];

// A drag selects its box, a click on a mark what lies around it, and a click elsewhere nothing.
function chosenBox(root, start, end) {
  if (pixelsBetween(root, start, end) >= LEAST_DRAG) return boxBetween(start, end);
  const mark = nearestMark(root, end);
  if (mark < 0) return null;
  const [x, y] = [root.drawing.x[mark], root.drawing.y[mark]];
  return [x - 0.008, x + 0.008, y - 0.02, y + 0.02];
}

function nearestMark(root, point) {
  let nearest = -1;
  let least = REACH;
  const { x, y } = root.drawing;
  const [width, height] = [root.clientWidth, root.clientHeight];
  for (let mark = 0; mark < x.length; mark++) {
    const distance = Math.hypot((x[mark] - point.x) * width, (y[mark] - point.y) * height);
    if (distance <= least) [nearest, least] = [mark, distance];
  }
  return nearest;
}

function drawAxes(holder, axes) {
  holder.replaceChildren();
  axes.forEach((axis, index) => {
    const className = index ? "y" : "x";
    holder.append(Object.assign(document.createElement("b"), { className, textContent: axis.title }));
    for (const [place, textContent] of axis.ticks) {
      const tick = holder.appendChild(Object.assign(document.createElement("span"), { className, textContent }));
      tick.style[index ? "bottom" : "left"] = `${100 * place}%`;
    }
  });
}

function paint(root) {
  const { drawing, box, clientWidth: width, clientHeight: height } = root;
  showBox(root, box);

  // The script runs again whenever the page does, and thousands of marks take a while.
  const view = JSON.stringify([box, width, height, devicePixelRatio]);
  if (root.painted?.drawing === drawing && root.painted.view === view) return;
  root.painted = { drawing, view };

  const canvas = root.querySelector("canvas");
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);

  pen.fillStyle = "#8a94a62b";
  for (const [place] of drawing.axes[0].ticks) pen.fillRect(Math.round(place * width), 0, 1, height);
  for (const [place] of drawing.axes[1].ticks) pen.fillRect(0, Math.round((1 - place) * height), width, 1);

  // Marks shrink as they get many, and grow with the logarithm of the rules that they hold.
  const smallest = Math.min(Math.max(Math.sqrt((width * height) / drawing.x.length) / 6, 1.5), 5);
  const most = drawing.rules.reduce((a, b) => Math.max(a, b), 20);
  drawing.x.forEach((x, mark) => {
    const y = drawing.y[mark];
    const isChosen = !box || (x >= box[0] && x <= box[1] && y >= box[2] && y <= box[3]);
    pen.globalAlpha = isChosen ? 0.85 : 0.2;
    pen.fillStyle = drawing.colors[drawing.step[mark]];
    pen.beginPath();
    pen.arc(x * width, (1 - y) * height, smallest * (1 + Math.log(drawing.rules[mark]) / Math.log(most)), 0, 2 * Math.PI);
    pen.fill();
  });
}

function showBox(root, box) {
  const brush = root.querySelector(".rr-brush");
  brush.hidden = !box;
  if (box) brush.style.inset = [1 - box[3], 1 - box[1], box[2], box[0]].map((gap) => `${100 * gap}%`).join(" ");
}

function showTip(root, mark) {
  const tip = root.querySelector(".rr-hover");
  tip.hidden = mark < 0;
  if (mark < 0) return;
  const { drawing } = root;
  const count = (number) => number.toLocaleString("en");
  const items = drawing.members[mark].filter((rank) => rank >= 0).map((rank) => drawing.labels[rank]);
  const others = drawing.rules[mark] - 1;
  tip.textContent =
    `If ${items.slice(0, -1).join(" and ")}\nthen ${items.at(-1)}\n` +
    `${count(drawing.both[mark])} of ${count(drawing.left[mark])}. ${drawing.colorTitle}: ${drawing.figure[mark]}` +
    (others ? `\nand ${count(others)} more here` : "");
  // It opens towards the middle, so that it stays inside the picture.
  const [x, y] = [drawing.x[mark], drawing.y[mark]];
  const gap = (isUsed, share) => (isUsed ? `${100 * share}%` : "auto");
  tip.style.inset = [gap(y > 0.5, 1 - y), gap(x > 0.5, 1 - x), gap(y <= 0.5, y), gap(x <= 0.5, x)].join(" ");
}
