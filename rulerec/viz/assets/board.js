// Shows HTML drawn on the server, and reports clicks and keys to it as actions.
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }
const TURNS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -1, PageDown: 1 }
// A presenter's remote turns the page whatever was clicked last. The arrows stay with a control that uses them.
const OWNS_KEYS = "textarea, [role=dialog], [role=menu]"
const OWNS_ARROWS = "input:not([type=checkbox]), [role=slider], [role=radiogroup], [data-cell]"

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".rl-board")

  // Streamlit keeps only the last of several quick events, so each one repeats those just before it.
  function send(action) {
    const recent = (window.rulerecActions ?? []).filter(([time]) => Date.now() - time < 10000)
    window.rulerecActions = [...recent, [Math.max(Date.now(), (recent.at(-1)?.[0] ?? 0) + 1), action]]
    setTriggerValue("actions", window.rulerecActions)
  }

  // A button that is replaced between its press and its release gets no click, so painting waits for the release.
  const isNew = root.drawn === undefined
  root.repaint = () => !root.pressed && root.drawn !== data.html && paint(root, data.html)
  root.repaint()
  root.onpointerdown = () => {
    root.pressed = true
    const listening = new AbortController()
    const release = () => {
      listening.abort()
      root.pressed = false
      setTimeout(() => root.repaint())
    }
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, release, { signal: listening.signal })
  }
  if (isNew && data.takes_focus) requestAnimationFrame(() => focus(root, root.querySelector("[data-cell]")))

  root.onclick = event => {
    const button = event.target.closest("[data-do]")
    if (button) send(JSON.parse(button.dataset.do))
  }

  root.onkeydown = event => {
    if (!event.target.dataset.cell || event.ctrlKey || event.metaKey || event.altKey) return
    const [row, column] = event.target.dataset.cell.split(" ").map(Number)
    const arrow = ARROWS[event.key]
    if (arrow) focus(root, root.querySelector(`[data-cell="${row + arrow[0]} ${column + arrow[1]}"]`))
    else if (/^[0-5]$/.test(event.key)) send(["rate", row, column, Number(event.key)])
    else if (event.key === "Backspace" || event.key === "Delete") send(["rate", row, column, null])
    else return
    event.preventDefault()
  }

  const stop = () => {
    clearTimeout(root.timer)
    document.removeEventListener("keydown", root.turn, true)
    if (data.turns) document.removeEventListener("keyup", checkOnEnter)
  }
  stop()
  if (data.playing != null) root.timer = setTimeout(() => send(["turn", 1]), 2200)
  if (data.turns) {
    root.turn = event => {
      const turn = TURNS[event.key]
      if (!turn || event.altKey || event.ctrlKey || event.metaKey || event.target.closest(OWNS_KEYS)) return
      if (event.key.startsWith("Arrow") && keepsArrows(event.target)) return
      event.stopPropagation()
      if (event.key.startsWith("Page") && canScroll(turn)) return
      event.preventDefault()
      send(["turn", turn])
    }
    document.addEventListener("keydown", root.turn, true)
    document.addEventListener("keyup", checkOnEnter)
  }
  return stop
}

// Enter in an exercise's answer presses the Check button beside it.
function checkOnEnter({ key, target }) {
  if (key === "Enter" && target.matches("input")) target.closest("[class*=st-key-ask_]")?.querySelector("button")?.click()
}

// What the reader had in hand survives: the focus, open formulas and the scroll position.
function paint(root, html) {
  const focused = root.contains(document.activeElement) && document.activeElement.dataset.key
  const open = [...root.querySelectorAll("details")].map(formula => formula.open)
  const { scrollLeft, scrollTop } = root.querySelector(".rl-scroll") ?? {}
  root.innerHTML = root.drawn = html
  root.querySelectorAll("details").forEach((formula, place) => (formula.open = open[place] ?? false))
  const box = root.querySelector(".rl-scroll")
  box?.scrollTo(scrollLeft, scrollTop)
  const current = root.querySelector(".rl-node.current")
  if (current) {
    const [inner, outer] = [current.getBoundingClientRect(), box.getBoundingClientRect()]
    const past = (low, high) => Math.min(inner[low] - outer[low] - 4, 0) + Math.max(inner[high] - outer[high] + 4, 0)
    box.scrollBy(past("left", "right"), past("top", "bottom"))
  }
  if (focused) focus(root, [...root.querySelectorAll("[data-key]")].find(element => element.dataset.key === focused))
}

// A table is one stop for the Tab key, and the arrows move within it.
function focus(root, element) {
  if (element?.dataset.cell) {
    root.querySelectorAll("[data-cell]").forEach(cell => (cell.tabIndex = cell === element ? 0 : -1))
  }
  element?.focus()
}

function keepsArrows(element) {
  if (element.matches(".rl-scroll")) return element.scrollWidth > element.clientWidth
  return element.closest(OWNS_ARROWS) && !element.closest(".st-key-steps")
}

// A last line's worth of margin is not worth a key press.
function canScroll(turn) {
  const { scrollTop, scrollHeight, clientHeight } = document.querySelector("[data-testid=stMain]")
  return turn < 0 ? scrollTop > 24 : scrollTop + clientHeight < scrollHeight - 24
}
