
"use strict";

// The slider swaps in figures that were worked out and formatted beforehand.
const slider = document.getElementById("k-slider");
if (slider) {
  const steps = JSON.parse(document.getElementById("k-steps").textContent);
  const scores = document.querySelectorAll("#k-metrics dd");
  const cells = document.querySelectorAll("#k-matrix tbody td");
  const layers = document.querySelectorAll("g[data-k]");
  const show = () => {
    const step = steps[slider.value];
    document.getElementById("k-shown").textContent = step.k;
    slider.setAttribute("aria-valuetext", `K = ${step.k}`);
    scores.forEach((score, i) => (score.textContent = step.scores[i]));
    layers.forEach((layer) => layer.classList.toggle("off", Number(layer.dataset.k) !== step.k));
    cells.forEach((cell, i) => {
      const [count, percentage, depth] = step.cells[i] || ["", "", 0];
      cell.firstChild.textContent = count;
      cell.lastChild.textContent = percentage;
      cell.style.setProperty("--depth", `${depth}%`);
    });
  };
  slider.addEventListener("input", show);
  slider.hidden = false;
  show();
}

// Without this, the browser shows each <title> by itself, but late and not on touch.
for (const title of document.querySelectorAll(".hover > title")) {
  title.parentNode.dataset.tip = title.textContent;
  title.remove();
}

const tipOf = (target) => {
  const cell = target.closest?.(".matrix tbody td");
  if (!cell?.textContent) return target.dataset?.tip;
  const predicted = cell.closest("table").rows[0].cells[cell.cellIndex].textContent;
  const [count, percentage] = [cell.firstChild.textContent, cell.lastChild.textContent];
  return `${count} of ${cell.parentNode.cells[0].textContent} (${percentage}) predicted as ${predicted}`;
};

const tip = Object.assign(document.createElement("div"), { id: "tip", hidden: true });
document.body.append(tip);
const follow = ({ target, clientX, clientY }) => {
  tip.textContent = tipOf(target) ?? "";
  tip.hidden = !tip.textContent;
  if (tip.hidden) return;
  const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
  const above = clientY - tip.offsetHeight - 14;
  tip.style.translate = `${Math.max(8, Math.min(clientX + 14, room))}px ${above > 0 ? above : clientY + 20}px`;
};
document.addEventListener("pointermove", follow);
document.addEventListener("pointerdown", follow);
document.addEventListener("scroll", () => (tip.hidden = true), true);

// Paper cannot be clicked, so folded sections are opened for it.
let opened = [];
addEventListener("beforeprint", () => {
  opened = [...document.querySelectorAll("details:not([open])")];
  opened.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => opened.forEach((details) => (details.open = false)));
