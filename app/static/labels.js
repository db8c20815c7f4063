// Placing a map's labels so that none covers another, a dot or an arrow.

const HEIGHT = 18;
const REACHES = [8, 18, 30, 46, 66, 90, 120];
const DIRECTIONS = [0, 8, 12, 4, 14, 2, 10, 6, 15, 1, 9, 7, 13, 3, 11, 5].map((step) => (step * Math.PI) / 8);

const overlap = (a, b) =>
  a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;

export const boxAround = ({ x, y }, radius) =>
  ({ left: x - radius, top: y - radius, width: 2 * radius, height: 2 * radius });

/** For each `{x, y, width}`, in order of importance, the nearest free box; undefined where none is left. */
export function placeLabels(points, obstacles, frame) {
  const taken = [...obstacles, ...points.map((point) => boxAround(point, 5))];
  const inside = ({ left, top, width, height }) =>
    left >= 2 && top >= 2 && left + width <= frame.width - 2 && top + height <= frame.height - 2;
  return points.map((point) => {
    const box = candidates(point).find((box) => inside(box) && !taken.some((other) => overlap(box, other)));
    if (box) taken.push(box);
    return box;
  });
}

/** Boxes whose `anchor`, the spot on their edge that faces the point, lies ever farther from it. */
function candidates({ x, y, width }) {
  const side = (part) => Math.max(-1, Math.min(1, 1.5 * part));
  return REACHES.flatMap((reach) =>
    DIRECTIONS.map((angle) => {
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const anchor = { x: x + reach * cos, y: y + reach * sin };
      const [left, top] = [anchor.x + ((side(cos) - 1) * width) / 2, anchor.y + ((side(sin) - 1) * HEIGHT) / 2];
      return { left, top, width, height: HEIGHT, anchor, far: reach > REACHES[0] };
    }),
  );
}
