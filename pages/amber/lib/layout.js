// Where a graph's nodes go: as far apart as the number of links between them.
const LINK_LENGTH = 140;
const ROOM_PER_LINK = 9; // of the circle around a node with many links
const [LONG_SIDE, SHORT_SIDE] = [1.3, 0.8];
const ROUNDS = 40;
const LAST_STEP = 0.05;
const MOST_WORK = 400000; // pairs moved, over all attempts
const MOST_ATTEMPTS = 12;

// The same graph is always drawn the same way.
function dice() {
  let state = 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

// Each pair of nodes, by their positions in the list, with the length of the shortest path between them.
function pairs(count, links) {
  const indexes = [...Array(count).keys()];
  const degree = (node) => links.filter((link) => link.includes(node)).length;
  const apart = indexes.map((a) => indexes.map((b) => (a === b ? 0 : Infinity)));
  for (const [a, b] of links) {
    const length = Math.max(LINK_LENGTH, ROOM_PER_LINK * Math.max(degree(a), degree(b)));
    apart[a][b] = length;
    apart[b][a] = length;
  }
  for (const via of indexes) {
    for (const a of indexes.filter((one) => apart[one][via] < Infinity)) {
      for (const b of indexes) apart[a][b] = Math.min(apart[a][b], apart[a][via] + apart[via][b]);
    }
  }
  const unlinked = (LINK_LENGTH * Math.sqrt(count)) / 1.5;
  return indexes.flatMap((a) =>
    indexes.slice(a + 1).map((b) => {
      const isLinked = apart[a][b] < Infinity;
      const distance = isLinked ? apart[a][b] : unlinked;
      return { a, b, distance, weight: (LINK_LENGTH / distance) ** 2 };
    }),
  );
}

// Moves one pair at a time towards its distance, by ever smaller steps.
function attempt(count, wanted, random) {
  const points = Array.from({ length: count }, () => ({
    x: random() * LINK_LENGTH,
    y: random() * LINK_LENGTH,
  }));
  const firstStep = 1 / wanted.reduce((least, pair) => Math.min(least, pair.weight), 1);
  const shuffled = wanted
    .map((pair) => [random(), pair])
    .sort((a, b) => a[0] - b[0])
    .map(([, pair]) => pair);
  for (let round = 0; round < ROUNDS; round++) {
    const step = firstStep * (LAST_STEP / firstStep) ** (round / (ROUNDS - 1));
    for (const { a, b, distance, weight } of shuffled) {
      const dx = points[b].x - points[a].x;
      const dy = points[b].y - points[a].y;
      const now = Math.sqrt(dx * dx + dy * dy) || 1;
      const share = (Math.min(weight * step, 1) * (now - distance)) / now / 2;
      points[a].x += dx * share;
      points[a].y += dy * share;
      points[b].x -= dx * share;
      points[b].y -= dy * share;
    }
  }
  const strain = ({ a, b, distance, weight }) =>
    weight * (Math.hypot(points[b].x - points[a].x, points[b].y - points[a].y) - distance) ** 2;
  return { points, stress: wanted.reduce((total, pair) => total + strain(pair), 0) };
}

// With its long side along the screen's, and stretched that way.
function turned(points, isWide) {
  const mean = (value) => points.reduce((total, point) => total + value(point), 0) / points.length;
  const middle = { x: mean((point) => point.x), y: mean((point) => point.y) };
  const spreadBoth = mean(({ x, y }) => (x - middle.x) * (y - middle.y));
  const spreadApart = mean(({ x, y }) => (x - middle.x) ** 2 - (y - middle.y) ** 2);
  const angle = Math.atan2(2 * spreadBoth, spreadApart) / 2 + (isWide ? 0 : Math.PI / 2);
  const [wider, taller] = isWide ? [LONG_SIDE, SHORT_SIDE] : [SHORT_SIDE, 1];
  return points.map(({ x, y }) => ({
    x: wider * (x * Math.cos(angle) + y * Math.sin(angle)),
    y: taller * (y * Math.cos(angle) - x * Math.sin(angle)),
  }));
}

// By node id: { x, y, isNamedAbove }. A name goes on the side that its links leave free.
export function layOut(nodes, edges, isWide) {
  const index = new Map(nodes.map((node, at) => [node.id, at]));
  const links = edges.map((edge) => [index.get(edge.from), index.get(edge.to)]);
  const wanted = pairs(nodes.length, links);
  const random = dice();
  const count = Math.min(Math.ceil(MOST_WORK / (ROUNDS * wanted.length + 1)), MOST_ATTEMPTS);
  const attempts = Array.from({ length: count }, () => attempt(nodes.length, wanted, random));
  const points = turned(attempts.sort((a, b) => a.stress - b.stress)[0].points, isWide);

  function isNamedAbove(at) {
    const neighbours = links.filter((link) => link.includes(at)).map(([a, b]) => points[a === at ? b : a]);
    const slopes = neighbours.map(({ x, y }) => Math.sin(Math.atan2(y - points[at].y, x - points[at].x)));
    return Math.max(...slopes) > Math.max(-Math.min(...slopes), 0.5);
  }
  return new Map(nodes.map((node, at) => [node.id, { ...points[at], isNamedAbove: isNamedAbove(at) }]));
}
