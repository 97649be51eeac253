// The table by type and the map. Users' text only ever becomes text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function typeTable() {
  const FIRST_ROWS = 20;
  const headings = all("#headings th");
  const titles = headings.map((heading) => heading.textContent);
  let column = titles.indexOf("Gold");
  let direction = -1;
  let limit = FIRST_ROWS;

  function cell(value, at) {
    if (value === null) return element("td", "", "–");
    if (titles[at] === "Type") return element("th", "", value);
    if (["Gold", "Predicted"].includes(titles[at])) return element("td", "", value.toLocaleString("en"));
    if (titles[at] !== "Gain") return element("td", "", value.toFixed(1));
    const tone = value > 0 ? "gold" : value < 0 ? "wrong" : "";
    return element("td", tone, (value > 0 ? "+" : "") + value.toFixed(1));
  }

  // Blanks go last in both directions.
  function compare(first, second) {
    const [a, b] = [first[column], second[column]];
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * ((a > b) - (a < b));
  }

  function draw() {
    const wanted = one("#filter").value.trim().toLowerCase();
    const fewest = Number(one("#fewest").value);
    const rows = data.types.filter(([name, gold]) => gold >= fewest && name.toLowerCase().includes(wanted));
    const shown = rows.sort(compare).slice(0, limit);
    one("#types tbody").replaceChildren(...shown.map((row) => element("tr", "", ...row.map(cell))));
    one("#shown").textContent = `${shown.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} types`;
    one("#more").hidden = shown.length === rows.length;
    headings.forEach((heading, at) => {
      heading.ariaSort = at !== column ? null : direction > 0 ? "ascending" : "descending";
    });
  }

  headings.forEach((heading, at) => {
    heading.onclick = () => {
      direction = at === column ? -direction : titles[at] === "Type" ? 1 : -1;
      column = at;
      draw();
    };
  });
  one("#filter").oninput = one("#fewest").oninput = () => {
    limit = FIRST_ROWS;
    draw();
  };
  one("#more").onclick = () => {
    limit += 200;
    draw();
  };
  draw();
}

function mentionMaps() {
  const COLOURS = ["#3b7dd8", "#f08c1e", "#2fa35a", "#e0454b", "#9a68cf", "#a06a48", "#e878c0", "#b3b021", "#1db6c9"];
  const REST = "#98a0aa";
  const MARGIN = 14;
  const tip = one("#tip");

  // dots[model][mention]
  const dots = all("svg.map").map((svg, model) => {
    const { width, height } = svg.viewBox.baseVal;
    return data.maps[model].map(([x, y, , , isFalse], at) => {
      const dot = document.createElementNS(svg.namespaceURI, "circle");
      dot.cx.baseVal.value = MARGIN + x * (width - 2 * MARGIN);
      dot.cy.baseVal.value = MARGIN + y * (height - 2 * MARGIN);
      dot.r.baseVal.value = 4;
      dot.classList.toggle("error", isFalse);
      dot.onpointerenter = () => point(model, at);
      dot.onpointerleave = (event) => event.pointerType === "touch" || unpoint();
      return svg.appendChild(dot);
    });
  });

  function unpoint() {
    tip.hidden = true;
    all(".pointed").forEach((dot) => dot.classList.remove("pointed"));
  }

  function point(model, at) {
    unpoint();
    dots.forEach((own) => own[at]?.classList.add("pointed"));
    const { context: [before, words, after], gold } = data.mentions[at];
    const [, , predicted, confidence, isFalse] = data.maps[model][at];
    const answer = element("b", isFalse ? "wrong" : "gold", predicted);
    tip.replaceChildren(
      element("p", "context", before, element("mark", "", words), after),
      element("p", "verdict", element("span", "", "Predicted ", answer, ` at ${confidence}%`),
        element("span", "", "Gold ", element("b", "gold", gold))),
    );
    tip.hidden = false;
    const box = dots[model][at].getBoundingClientRect();
    const fitsBelow = box.bottom + tip.offsetHeight + 16 < innerHeight;
    const left = Math.min(box.left, document.documentElement.clientWidth - tip.offsetWidth - 8);
    tip.style.left = `${scrollX + Math.max(left, 8)}px`;
    tip.style.top = `${scrollY + (fitsBelow ? box.bottom + 12 : box.top - tip.offsetHeight - 12)}px`;
  }

  // The commonest groups get a colour each, and the rest share one.
  function paint(alone) {
    const groups = data.mentions.map((mention) => mention[one("#colour-by").value]);
    const sizes = new Map();
    groups.forEach((name) => sizes.set(name, (sizes.get(name) ?? 0) + 1));
    const names = [...sizes.keys()].sort((a, b) => sizes.get(b) - sizes.get(a)).slice(0, COLOURS.length);
    const colourOf = (name) => COLOURS[names.indexOf(name)] ?? REST;
    dots.forEach((own) => own.forEach((dot, at) => {
      dot.style.color = colourOf(groups[at]);
      dot.classList.toggle("faded", Boolean(alone) && alone !== colourOf(groups[at]));
    }));
    const keys = names.map((name) => [name, colourOf(name)]);
    if (sizes.size > names.length) keys.push([`${sizes.size - names.length} more`, REST]);
    one("#legend").replaceChildren(...keys.map(([name, colour]) => {
      const swatch = element("i", "");
      swatch.style.background = colour;
      const button = element("button", "", swatch, name);
      button.ariaPressed = colour === alone;
      button.onclick = () => paint(colour === alone ? null : colour);
      return button;
    }));
  }

  one("#colour-by").onchange = () => paint(null);
  paint(null);
}

typeTable();
if (one("#tip")) mentionMaps();
