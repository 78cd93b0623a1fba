// What the app needs from the browser on every page; ui/app/browser.py is the other end.
// This is the only script that leans on Streamlit's markup, and tests/app/test_shell_browser.py tries each part.

const BUTTON = "[data-testid=stButton]";
const DOWNLOAD = "[data-testid=stDownloadButton]";
const PREFIX = "rulerec:";
const COMMIT_MS = 600; // a typed value has started a run by then, if it is going to
const PHONE_PIXELS = 768;
const YEAR_SECONDS = 365 * 24 * 3600;

const isRunning = () => document.querySelector("[data-testid=stApp]").dataset.testScriptState !== "notRunning";
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// A widget's key, or without one its label.
function nameOf(element) {
  const holder = element.closest("[data-testid=stElementContainer]");
  return [...(holder?.classList ?? [])].find((name) => name.startsWith("st-key-")) ?? element.textContent;
}

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// Streamlit adds a history entry whenever the address changes, which one click can do three times. Allow one
// entry for each thing that the visitor does. It would also open a new page as far down as the last was scrolled.
function watchPageChanges() {
  let hasActed = false;
  for (const type of ["click", "pointerdown", "keydown", "drop"]) addEventListener(type, () => (hasActed = true), true);
  addEventListener("popstate", () => (hasActed = false));
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    const isSamePage = new URL(url, location).pathname === location.pathname;
    if (hasActed) push(state, title, url);
    else history.replaceState(state, title, url);
    hasActed = false;
    if (!isSamePage) document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
  };
}

// A server that has restarted, or given up waiting, knows nothing of this tab, and a menu click would not tell it.
// Run the page again at once, which sends the address.
function runAgainOnReconnect(shell) {
  const app = document.querySelector("[data-testid=stApp]");
  new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") shell.setTriggerValue("kept", readKept());
  }).observe(app, { attributeFilter: ["data-test-connection-state"] });
}

// After the first click of a double click, another control may have moved under the pointer. Leave that one alone.
function dropStraySecondClicks() {
  let first = null;
  const judge = (event) => {
    const button = event.target.closest(BUTTON);
    const name = button && nameOf(button);
    if (event.detail === 1) first = name;
    else if (event.detail > 1 && first && name !== first) swallow(event);
  };
  document.addEventListener("click", judge, true);
}

// A download holds what the last run made. Hold the click until a value that was just typed has had its run.
function holdEarlyDownloads() {
  let typed = false;
  let replaying = false;
  document.addEventListener("input", () => (typed = true), true);
  document.addEventListener("click", async (event) => {
    const download = event.target.closest(DOWNLOAD);
    if (!download || replaying || !(typed || isRunning())) return;
    swallow(event);
    const name = nameOf(download);
    for (let waited = 0; waited < COMMIT_MS && !isRunning(); waited += 10) await pause(10);
    while (isRunning()) await pause(50);
    await pause(50); // for the new button to be painted
    typed = false;
    replaying = true;
    [...document.querySelectorAll(DOWNLOAD)].find((one) => nameOf(one) === name)?.querySelector("button").click();
    replaying = false;
  }, true);
}

// On a phone, the pages are listed in the sidebar, which would go on covering the one that was chosen.
function closeMenuOnPhones() {
  document.addEventListener("click", (event) => {
    if (innerWidth >= PHONE_PIXELS || !event.target.closest("[data-testid=stSidebarNavLink]")) return;
    document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
  });
}

// Any element with a data-item attribute leads to the Items page.
function followItemLinks(shell) {
  const follow = (event) => {
    const link = event.composedPath().find((element) => element.dataset?.item !== undefined);
    if (!link) return;
    swallow(event);
    shell.setTriggerValue("item", link.dataset.item);
  };
  document.addEventListener("click", follow, true);
  document.addEventListener("keydown", (event) => event.key === "Enter" && follow(event), true);
}

// All that is kept, by name. A browser may forbid storage; then things last as long as the session.
function readKept() {
  try {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
    return Object.fromEntries(names.map((name) => [name.slice(PREFIX.length), localStorage.getItem(name)]));
  } catch {
    return {};
  }
}

// Write each change once, so that this tab never undoes what another has kept since.
function keep(shell, changes) {
  for (const [name, { token, text }] of Object.entries(changes)) {
    if (shell.written.has(token)) continue;
    shell.written.add(token);
    try {
      if (text === null) localStorage.removeItem(PREFIX + name);
      else localStorage.setItem(PREFIX + name, text);
    } catch {
      shell.setTriggerValue("full", true);
    }
  }
}

export default function ({ data, setTriggerValue }) {
  const isFirst = !window.rulerecShell;
  const shell = (window.rulerecShell ??= { written: new Set() });
  shell.setTriggerValue = setTriggerValue;
  const report = () => shell.setTriggerValue("kept", readKept());
  if (isFirst) {
    watchPageChanges();
    runAgainOnReconnect(shell);
    dropStraySecondClicks();
    holdEarlyDownloads();
    closeMenuOnPhones();
    followItemLinks(shell);
    addEventListener("storage", (event) => event.key?.startsWith(PREFIX) && report());
  }
  keep(shell, data.changes);

  // The cookie holds nothing. It tells a new session to wait for what is kept before it draws a list.
  // Apps on other ports share it, so only one that has just deleted its last text removes it.
  const keepsAny = Object.keys(readKept()).length > 0;
  if (keepsAny || shell.written.size) {
    document.cookie = `${data.cookie}=1; path=/; samesite=lax; max-age=${keepsAny ? YEAR_SECONDS : 0}`;
  }
  if (data.waiting || (keepsAny && shell.session !== data.session)) report();
  shell.session = data.session;
}
