// Places a graph in layers. An edge that skips a layer gets a lane through it, so that it passes
// behind no event.

export const [WIDTH, HEIGHT] = [216, 52];
const [GAP, SPACE, LANE] = [40, 12, 6];

/** An event or a lane. `middle` is its place along its layer. @typedef {{parents: Slot[], size: number, depth: number, middle: number}} Slot */

/** @param {GraphNode[]} nodes Each after those that it waits for. @param {number} room The width that can be seen. */
export function layOut(nodes, room) {
  /** @type {Map<string, number>} */
  const depths = new Map();
  for (const { id, after } of nodes) depths.set(id, Math.max(-1, ...after.map((parent) => depths.get(parent) ?? -1)) + 1);
  const deepest = Math.max(...depths.values());
  const widest = Math.max(...[...Map.groupBy(depths.values(), Number).values()].map((layer) => layer.length));
  // Scrolling down is easier than scrolling sideways.
  const isAcross = Math.max(room, (deepest + 1) * (WIDTH + GAP)) <= Math.max(room, widest * (WIDTH + SPACE));
  const [length, breadth] = isAcross ? [WIDTH, HEIGHT] : [HEIGHT, WIDTH];

  /** Each event's own slot, and then its lanes. @type {Map<string, Slot[]>} */
  const trails = new Map();
  const edges = nodes.flatMap((to) => {
    const depth = depths.get(to.id) ?? 0;
    const ways = to.after.flatMap((id) => {
      const trail = trails.get(id);
      if (!trail) return [];
      for (let next = trail[0].depth + trail.length; next < depth; next += 1) trail.push({ parents: trail.slice(-1), size: LANE, depth: next, middle: 0 });
      return [trail.slice(0, depth - trail[0].depth)];
    });
    const slot = { parents: ways.flatMap((way) => way.slice(-1)), size: breadth, depth, middle: 0 };
    trails.set(to.id, [slot]);
    return ways.map((way) => ({ to, slots: [...way, slot] }));
  });

  const slots = [...trails.values()].flat();
  for (let depth = 0; depth <= deepest; depth += 1) spread(slots.filter((slot) => slot.depth === depth));
  const [first, last] = [Math.min(...slots.map((it) => it.middle - it.size / 2)), Math.max(...slots.map((it) => it.middle + it.size / 2))];

  /** @param {number} depth @param {number} along @param {number} aside @returns {[number, number]} */
  const point = (depth, along, aside) => (isAcross ? [depth * (length + GAP) + along, aside - first] : [aside - first, depth * (length + GAP) + along]);
  const paths = edges.map(({ to, slots: way }) => {
    const legs = way.slice(1).map(({ depth, middle }, at) => {
      const from = way[at].middle;
      return `${point(depth, -GAP, from)}C${point(depth, -GAP / 2, from)} ${point(depth, -GAP * 0.7, middle)} ${point(depth, 0, middle)}`;
    });
    return { to, path: `M${legs.join("L")}${isAcross ? "m-5 -4l5 4l-5 4" : "m-4 -5l4 5l4 -5"}` };
  });
  const places = new Map([...trails].map(([id, [{ depth, middle }]]) => [id, point(depth, 0, middle - breadth / 2)]));
  const [width, height] = point(deepest, length, last);
  return { places, paths, width, height };
}

/** Puts each slot of a layer as near to its parents as its neighbours allow. @param {Slot[]} layer */
function spread(layer) {
  const mean = (/** @type {number[]} */ values) => values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
  const wanted = (/** @type {Slot} */ slot) => mean(slot.parents.map(({ middle }) => middle));
  let edge = -Infinity;
  for (const slot of layer.toSorted((a, b) => wanted(a) - wanted(b))) {
    slot.middle = Math.max(wanted(slot), edge + slot.size / 2);
    edge = slot.middle + slot.size / 2 + SPACE;
  }
  // A long layer is not centred, so that the graph's beginning stays in sight.
  const drift = Math.min(mean(layer.map((slot) => slot.middle - wanted(slot))), WIDTH);
  for (const slot of layer) slot.middle -= drift;
}
