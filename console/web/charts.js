// Charts that stretch to their box. Labels are HTML, so they keep their size on a phone.
import { h, svg } from './dom.js';

const [width, height] = [1000, 200];

function chart({ title, series, scale, span }, marks) {
  const rules = [0, height / 2, height].map((y) => svg('line.rule', { x1: 0, x2: width, y1: y, y2: y }));
  return h('figure.chart',
    h('.scale', scale.map((label) => h('span', label))),
    svg('svg', { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': title }, rules, marks),
    h('.span', span.map((label) => h('span', label))),
    h('figcaption', series.map((name, i) => h(`span.key.series${i}`, name))));
}

/** Points have x from 0 to 1, and values from -1 to 1, one for each series. */
export function lineChart(frame, points) {
  return chart(frame, frame.series.map((_, i) => {
    const places = points.map((p) => `${p.x * width},${((1 - p.values[i]) * height) / 2}`);
    // A stroke of no length, with round ends, is a dot that stretching leaves round.
    return [svg(`polyline.series${i}`, { points: places.join(' ') }),
      svg(`path.dots.series${i}`, { d: (places.length > 60 ? places.slice(-1) : places).map((place) => `M${place}h0`).join('') })];
  }));
}

/** Each bar has a label, and a share of the full height for each series. */
export function barChart(frame, bars) {
  const step = width / bars.length;
  return chart(frame, bars.map((bar, at) => {
    let y = height;
    return svg('g', svg('title', bar.label), bar.shares.map((share, i) =>
      svg(`rect.series${i}`, { x: step * (at + 0.15), width: step * 0.7, y: (y -= share * height), height: share * height })));
  }));
}
