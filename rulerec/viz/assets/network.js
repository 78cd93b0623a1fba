// Draws a graph whose positions are given. Labels go on a canvas and tooltips in as text, so neither is markup.
function drawNetwork(root, graph, onPick) {
  if (!root.network) {
    const canvas = Object.assign(document.createElement("div"), { className: "rr-canvas" });
    const zoom = Object.assign(document.createElement("div"), { className: "rr-zoom" });
    canvas.setAttribute("role", "img");
    root.append(canvas, zoom);
    const network = (root.network = new vis.Network(canvas, {}, {
      physics: false,
      layout: { improvedLayout: false },
      interaction: { hover: true, zoomView: false, dragNodes: false, selectable: false, tooltipDelay: 120 },
      nodes: { chosen: false },
      edges: { chosen: false, smooth: false, arrows: { to: { scaleFactor: 0.6 } } },
    }));
    root.fit = () => network.fit({ maxZoomLevel: 1.15 });
    const scale = (factor) => () => network.moveTo({ scale: network.getScale() * factor });
    for (const [text, name, act] of [["+", "Zoom in", scale(1.3)], ["−", "Zoom out", scale(1 / 1.3)], ["Fit", "Fit", root.fit]]) {
      zoom.append(Object.assign(document.createElement("button"), { textContent: text, ariaLabel: name, onclick: act }));
    }
    network.on("resize", root.fit);
    network.on("hoverNode", () => (canvas.style.cursor = root.onPick ? "pointer" : ""));
    network.on("blurNode", () => (canvas.style.cursor = ""));
    network.on("click", ({ pointer }) => {
      const node = network.getNodeAt(pointer.DOM);
      if (node !== undefined && root.onPick) root.onPick(node);
    });
  }
  root.onPick = onPick;
  const { color, fontFamily: face } = getComputedStyle(root);
  const drawing = JSON.stringify([graph, color]);
  if (drawing === root.drawing) return;
  root.drawing = drawing;
  root.style.height = `${graph.height}px`;
  root.firstChild.ariaLabel = graph.alt;
  const font = { color, face, size: 14, strokeWidth: 0 };
  root.network.setOptions({ nodes: { font }, edges: { font } });
  // Fills are translucent so that they suit both themes, but lines must not show through a label.
  const page = getComputedStyle(root.closest(".stApp") ?? document.body).backgroundColor.match(/[\d.]+/g);
  const solid = (fill) => {
    const [, , , alpha] = (fill = fill.match(/[\d.]+/g));
    return `rgb(${[0, 1, 2].map((i) => Math.round(fill[i] * alpha + page[i] * (1 - alpha)))})`;
  };
  const nodes = graph.nodes.map((node) =>
    node.color?.background ? { ...node, color: { ...node.color, background: solid(node.color.background) } } : node);
  for (const node of nodes) {
    if (node.font) node.font = { ...node.font, strokeWidth: 6, strokeColor: `rgb(${page.slice(0, 3)})` }; // a label beside its mark
  }
  root.network.setData({ nodes, edges: graph.edges });
  root.network.setSize("100%", "100%");
  root.network.redraw();
  root.fit();
}
