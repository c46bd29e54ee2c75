// Every page works without this. It adds tips to pictures, and reloads a page that is not complete.
"use strict";

const tip = document.getElementById("tip");
let chosen = null;
let openAtOnce = true;

function choose(shape, x, y) {
  if (shape !== chosen) {
    for (const each of document.querySelectorAll(".near, .focused")) {
      each.classList.remove("near", "focused");
    }
    chosen = shape;
    tip.hidden = !shape;
    if (!shape) return;
    highlight(shape);
    tip.textContent = shape.dataset.tip;
  }
  if (shape) {
    tip.style.left = `${Math.max(4, Math.min(x + 12, innerWidth - tip.offsetWidth - 4))}px`;
    tip.style.top = `${Math.max(4, y - tip.offsetHeight - 14)}px`;
  }
}

// A dot brings out its lines and their other ends. A line brings out its two ends.
function highlight(shape) {
  shape.classList.add("near");
  if (!shape.dataset.keys) return;
  const keys = (each) => each.dataset.keys.split(" ");
  const all = [...shape.ownerSVGElement.querySelectorAll("[data-keys]")];
  const own = keys(shape);
  const lines = all.filter((each) => own.every((key) => keys(each).includes(key)));
  const ends = new Set(lines.flatMap(keys));
  const dots = all.filter((each) => ends.has(each.dataset.keys));
  for (const each of [...lines, ...dots]) each.classList.add("near");
  shape.ownerSVGElement.classList.add("focused");
}

// The browser's own tip would come on top of ours.
for (const title of document.querySelectorAll("figure title")) {
  title.parentNode.dataset.tip = title.textContent;
  (title.closest("a") ?? title.parentNode).setAttribute("aria-label", title.textContent);
  title.remove();
}

addEventListener("pointermove", (event) => {
  if (event.pointerType !== "touch") choose(event.target.closest?.(".tip"), event.x, event.y);
});

// A finger cannot hover, so its first tap on a shape shows the tip and its second opens the link.
addEventListener("pointerdown", (event) => {
  const shape = event.target.closest?.(".tip");
  openAtOnce = event.pointerType !== "touch" || !shape || shape === chosen;
  choose(shape, event.x, event.y);
  if (!openAtOnce && shape.closest("a")) tip.textContent += " · tap again to open";
});

addEventListener("click", (event) => {
  if (!openAtOnce) event.preventDefault();
  openAtOnce = true;
});

addEventListener("focusin", ({ target }) => {
  if (!target.matches?.(":focus-visible")) return;
  const { right, top } = target.getBoundingClientRect();
  choose(target.matches("svg a") ? target.querySelector(".tip") : null, right, top);
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    document.querySelector("input[type=search]")?.focus();
  }
});

const pending = document.body.dataset.pending;

async function reloadWhenFurther() {
  const reply = await fetch(location, { method: "HEAD" }).catch(() => null);
  if (!reply) return;
  const busy = document.activeElement.matches("input, select");
  if (reply.headers.get("Pending") === pending || busy) setTimeout(reloadWhenFurther, 1500);
  else location.reload();
}

if (pending) setTimeout(reloadWhenFurther, 1500);
