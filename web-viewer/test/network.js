/** An EPANET file, as a page is given one: a square grid of streets, fed at a corner. 23 a side is 1,013 links. */
export function gridNetwork(side) {
  const places = Array.from({ length: side * side }, (_, index) => [index % side, Math.floor(index / side)]);
  const node = (x, y) => `J${x}-${y}`;
  const pipe = (name, from, to) => `${name} ${from} ${to} 100 300 120`;
  const lines = [
    "[JUNCTIONS]",
    ...places.map(([x, y]) => `${node(x, y)} 0 0.2 day`),
    "[RESERVOIRS]",
    "R 60",
    "[PIPES]",
    pipe("Main", "R", node(0, 0)),
    ...places.filter(([x]) => x > 0).map(([x, y]) => pipe(`E${x}-${y}`, node(x - 1, y), node(x, y))),
    ...places.filter(([, y]) => y > 0).map(([x, y]) => pipe(`N${x}-${y}`, node(x, y - 1), node(x, y))),
    "[PATTERNS]",
    "day 1 1.5 0.5",
    "[OPTIONS]",
    "Units LPS",
    "[COORDINATES]",
    "R -100 0",
    ...places.map(([x, y]) => `${node(x, y)} ${100 * x} ${100 * y}`),
  ];
  return { name: "grid.inp", mimeType: "text/plain", buffer: Buffer.from(`${lines.join("\n")}\n`) };
}
