// What the pages share. Users' text goes into a page only as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function report(problem = "") {
  byId("problem").textContent = problem.message ?? problem;
}

// GET, or POST where there is a body. Throws the server's own words for a refusal.
export async function call(path, body, headers = {}) {
  const options = { headers: { "Content-Type": "application/json", ...headers } };
  if (body) Object.assign(options, { method: "POST", body: JSON.stringify(body) });
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Start it again, then try once more.");
  });
  if (response.ok) return response.json();
  const { detail = response.statusText } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail.charAt(0).toUpperCase() + detail.slice(1)), { status: response.status });
}

// "/person/actor" gives "/person". A top-level or flat type gives "".
export const parentOf = (type) => (type[0] === "/" ? type.slice(0, type.lastIndexOf("/")) : "");
export const lastPart = (type) => (type[0] === "/" ? type.slice(type.lastIndexOf("/") + 1) : type);
