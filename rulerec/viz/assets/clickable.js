// Shows HTML drawn on the server, reports clicks on it, and lights the lines that the pointer is at.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".rr-clickable");
  if (root.drawn !== data.html) paint(root, data.html);

  root.onclick = (event) => {
    if (event.detail > 1) return; // the second half of a double click would hit whatever has moved under it
    const click = event.target.closest("[data-click]")?.dataset.click;
    if (click) setTriggerValue("clicked", JSON.parse(click));
  };

  const point = (event) => light(root, event.target.closest("[data-ends]"));
  const leave = () => light(root, null);
  root.onpointermove = point; // not pointerover, which a page that opens under a resting pointer sets off
  root.onpointerleave = leave;
  if (!root.listens) {
    root.addEventListener("focusin", point);
    root.addEventListener("focusout", leave);
    root.listens = true;
  }
}

// Replaces the markup, and keeps the keyboard's focus and a list's scroll position.
function paint(root, html) {
  const focused = root.contains(document.activeElement) && document.activeElement.dataset.click;
  const scrolled = root.querySelector(".rr-scroll")?.scrollTop ?? 0;
  root.innerHTML = root.drawn = html;
  if (!focused) return;
  root.querySelector(".rr-scroll")?.scrollTo(0, scrolled);
  const same = [...root.querySelectorAll("[data-click]")].find((element) => element.dataset.click === focused);
  same?.focus({ preventScroll: true });
}

// A label names itself in `data-ends`, and a line the two labels that it joins.
function light(root, pointed) {
  const picture = root.querySelector(".rr-joins");
  if (!picture || picture.pointed === pointed) return;
  picture.pointed = pointed;
  const endsOf = (element) => element.dataset.ends.split(" ");
  const wanted = pointed ? endsOf(pointed) : [];
  const lit = new Set(wanted);
  for (const line of picture.querySelectorAll("path[data-ends]")) {
    const isLit = pointed !== null && wanted.every((end) => endsOf(line).includes(end));
    line.classList.toggle("lit", isLit);
    if (isLit) endsOf(line).forEach((end) => lit.add(end));
  }
  for (const label of picture.querySelectorAll(".rr-end")) {
    label.classList.toggle("lit", lit.has(label.dataset.ends));
  }
  picture.classList.toggle("pointed", pointed !== null);
  picture.querySelector(".rr-tip").textContent = pointed?.dataset.tip ?? "";
}
