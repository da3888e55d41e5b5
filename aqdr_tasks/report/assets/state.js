// The whole view is one state, kept in the address. Everything is drawn from it.

let state = new URLSearchParams(host?.location.hash.slice(1));
const sections = []; // each draws itself from the state

/** Change the view. A passing change, such as a drag, takes no place of its own in the history. */
function update(changes, isPassing = false) {
  for (const [name, value] of Object.entries(changes)) state.set(name, value);
  const keep = isPassing ? "replaceState" : "pushState";
  host?.history[keep](host.history.state, "", new URL(`#${state}`, host.location.href));
  return drawAll();
}

const drawAll = () => Promise.all(sections.map((draw) => draw()));

/** The state's value for a chooser, if it offers that, and else `usual` or its first. */
function chosen(id, usual) {
  const chooser = byId(id);
  const offered = [...chooser.options].map((option) => option.value);
  chooser.value = [state.get(id), usual, offered[0]].find((value) => offered.includes(value));
  return chooser.value;
}

/** Wraps a drawing function, so that it runs only when its arguments have changed. */
function whenChanged(draw) {
  let last;
  return (...values) => {
    if (last !== (last = JSON.stringify(values))) draw(...values);
  };
}

function wireState() {
  addEventListener("change", ({ target }) => update({ [target.id]: target.value }));
  const follow = () => {
    state = new URLSearchParams(host.location.hash.slice(1));
    drawAll();
  };
  host?.addEventListener("popstate", follow);
  addEventListener("pageshow", drawAll);
  addEventListener("resize", drawAll);
  addEventListener("section", drawAll); // a slow section has arrived
  for (const link of document.querySelectorAll("nav a")) {
    link.onclick = (event) => {
      event.preventDefault(); // the address holds the view, and no place on the page
      byId(link.hash.slice(1))?.scrollIntoView();
    };
  }
}
