"use strict";
const models = [...document.querySelectorAll(".model")];
const links = [...document.querySelectorAll('a[href^="#"]')];
const modelAt = (hash) => models.find((model) => "#" + model.id === hash);
const modelOf = (link) => modelAt(link.getAttribute("href"));
let chosen;

function show(model) {
  chosen = model;
  for (const other of models) other.classList.toggle("chosen", other === model);
  for (const link of links) {
    if (modelOf(link) === model) link.setAttribute("aria-current", "true");
    else link.removeAttribute("aria-current");
  }
  // Only the table scrolls, so the plot stays under the pointer.
  const table = document.querySelector(".points");
  const row = table.querySelector("[aria-current]").closest("tr");
  const lowest = row.offsetTop + row.offsetHeight - table.clientHeight;
  table.scrollTop = Math.max(lowest, Math.min(table.scrollTop, row.offsetTop - 2 * row.offsetHeight));
}

function choose(model) {
  show(model);
  history.replaceState(null, "", "#" + model.id);
}

// Spots overlap on a crowded front, so a click means the nearest one.
function nearest(plot, { clientX, clientY }) {
  const distance = (link) => {
    const { x, y, width, height } = link.querySelector(".spot").getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  };
  return [...plot.querySelectorAll("a")].reduce((best, link) => (distance(link) < distance(best) ? link : best));
}

document.addEventListener("click", (event) => {
  let link = event.target.closest("a") ?? event.target.closest(".points tr")?.querySelector("a");
  if (!link) return;
  const plot = link.closest(".plot");
  if (plot && event.detail > 0) link = nearest(plot, event);
  event.preventDefault();
  choose(modelOf(link));
  if (link.id === "recommended") chosen.scrollIntoView();
});

document.addEventListener("keydown", (event) => {
  const next = models[models.indexOf(chosen) + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
  if (!next || event.altKey || event.ctrlKey || event.metaKey || event.target.closest(".scroll")) return;
  event.preventDefault();
  choose(next);
});

const showLinked = () => show(modelAt(location.hash) ?? modelOf(document.getElementById("recommended")));
addEventListener("hashchange", showLinked);
showLinked();
