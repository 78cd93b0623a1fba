// Draws a graph whose positions are given. Labels go on a canvas and tooltips in as text, so neither is markup.

const NARROW_PIXELS = 400; // in a narrower picture, columns move together and the margin goes

function drawNetwork(root, graph, onPick) {
  root.onPick = onPick;

  // Drawing again is needed only if the graph or the theme has changed.
  const { color, fontFamily } = getComputedStyle(root);
  const drawing = JSON.stringify([graph, color]);
  if (drawing === root.drawing) return;
  root.drawing = drawing;

  root.style.height = `${graph.height}px`;
  root.network ??= createNetwork(root);
  root.firstChild.ariaLabel = graph.alt;
  if (color !== root.textColor) { // new options are applied to every node, which is slow
    const font = { color, face: fontFamily, size: 14, strokeWidth: 0 };
    root.network.setOptions({ nodes: { font }, edges: { font } });
    root.textColor = color;
  }
  const page = colorParts(getComputedStyle(root.closest(".stApp") ?? document.body).backgroundColor);
  const narrowing = root.clientWidth < NARROW_PIXELS ? graph.narrowing : 1;
  const nodes = graph.nodes.map((node) => ({ ...onPage(node, page), x: node.x * narrowing }));
  root.network.setData({ nodes, edges: graph.edges });
  root.network.setSize("100%", "100%");
  root.network.redraw(); // which measures the labels
  fitNetwork(root);
}

function createNetwork(root) {
  const canvas = Object.assign(document.createElement("div"), { className: "rr-canvas", role: "img" });
  root.append(canvas);
  const network = new vis.Network(canvas, {}, {
    physics: false,
    layout: { improvedLayout: false },
    interaction: { hover: true, zoomView: false, dragNodes: false, selectable: false, tooltipDelay: 120 },
    nodes: { chosen: false },
    edges: { chosen: false, smooth: false, arrows: { to: { scaleFactor: 0.6 } } },
  });
  root.append(zoomButtons(network, () => fitNetwork(root)));
  network.on("resize", () => fitNetwork(root));
  network.on("hoverNode", () => (canvas.style.cursor = root.onPick ? "pointer" : ""));
  network.on("blurNode", () => (canvas.style.cursor = ""));
  network.on("click", ({ pointer }) => {
    const node = network.getNodeAt(pointer.DOM);
    if (node !== undefined && root.onPick) root.onPick(node);
  });
  return network;
}

// The wheel scrolls the page, so zooming has buttons.
function zoomButtons(network, fit) {
  const zoomBy = (factor) => () => network.moveTo({ scale: network.getScale() * factor });
  const button = (textContent, ariaLabel, onclick) =>
    Object.assign(document.createElement("button"), { textContent, ariaLabel, onclick });
  const buttons = Object.assign(document.createElement("div"), { className: "rr-zoom" });
  buttons.append(
    button("+", "Zoom in", zoomBy(1.3)),
    button("−", "Zoom out", zoomBy(1 / 1.3)),
    button("Fit", "Fit", fit),
  );
  return buttons;
}

function fitNetwork({ network, clientWidth }) {
  network.fit({ maxZoomLevel: 1.15 });
  if (clientWidth < NARROW_PIXELS) network.moveTo({ scale: network.getScale() * 1.07 }); // `fit` leaves a tenth free
}

// Fills are translucent so that they suit both themes, but lines must not show through a label.
// So a fill is mixed with the page's color, and a label beside its mark gets a halo of that color.
function onPage(node, page) {
  const result = { ...node };
  if (node.label === " ") delete result.label; // pyvis allows no empty label, and a blank one takes time
  if (node.color?.background) {
    const [red, green, blue, opacity] = colorParts(node.color.background);
    const mixed = [red, green, blue].map((part, i) => Math.round(part * opacity + page[i] * (1 - opacity)));
    result.color = { ...node.color, background: `rgb(${mixed})` };
  }
  if (node.font) result.font = { ...node.font, strokeWidth: 6, strokeColor: `rgb(${page.slice(0, 3)})` };
  return result;
}

function colorParts(color) {
  return color.match(/[\d.]+/g).map(Number);
}
