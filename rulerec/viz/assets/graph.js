// A graph in the app; ui/common/graphs.py is the other end. network.js draws it, and may arrive a moment after this.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".rr-graph");
  root.classList.toggle("wide", data.wide);
  const pick = (node) => setTriggerValue("picked", node);
  const draw = () => (window.drawNetwork ? window.drawNetwork(root, data.graph, pick) : requestAnimationFrame(draw));
  draw();
}
