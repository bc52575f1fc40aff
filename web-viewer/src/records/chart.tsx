import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { Type_Kind, type Type } from "#proto/world";
import { clockTime, figures, showNumber, toShown, toSi } from "../plant/quantities";
import { font, paintsOf } from "../schematic/brush";
import { theme } from "../theme";

interface Line {
  times: number[];
  values: number[];
}

interface Props {
  label: string;
  type: Type | undefined;
  line: Line;
  /** How many points the line has, if it grows in place. */
  length?: number;
  /** A second course of the same variable, which is dashed. */
  otherwise?: Line;
  from: number;
  to: number;
  /** A time to mark. */
  mark?: number;
  /** Whether it has a time axis. */
  timed: boolean;
}

const timeSteps = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400, 604_800];

/** Puts lines on one axis of time. To uPlot, null is a gap, and undefined is another line's point. */
function aligned({ line, otherwise, type }: Props): uPlot.AlignedData {
  const lines = otherwise ? [otherwise, line] : [line];
  const points = lines.flatMap(({ times, values }, owner) =>
    times.map((time, index) => ({ time, owner, value: values[index] ?? NaN })),
  );
  if (otherwise) points.sort((a, b) => a.time - b.time);
  const shown = (value: number) => (Number.isNaN(value) ? null : toShown(value, type));
  return [
    points.map(({ time }) => time),
    ...lines.map((_, index) => points.map(({ owner, value }) => (owner === index ? shown(value) : undefined))),
  ];
}

/** Never so narrow that the solver's rounding looks like a change. */
function valueRange(least: number | null, most: number | null): [number, number] {
  if (least === null || most === null) return [0, 1];
  const room = Math.max((most - least) * 0.12, Math.abs(most) * 0.02, 0.01);
  return [least - room, most + room];
}

/** A strip has room for two numbers only, and its least and its greatest say most. */
function extremes({ data, scales: { x, y }, bbox }: uPlot): number[] {
  let [min, max] = [Infinity, -Infinity];
  for (const [index, value] of data.at(-1)?.entries() ?? []) {
    const time = data[0][index] ?? NaN;
    if (typeof value !== "number" || time < (x?.min ?? 0) || time > (x?.max ?? 0)) continue;
    [min, max] = [Math.min(min, value), Math.max(max, value)];
  }
  const apart = ((max - min) / ((y?.max ?? 0) - (y?.min ?? 0))) * (bbox.height / devicePixelRatio);
  return (apart > 12 ? [min, max] : [max]).filter(Number.isFinite);
}

function optionsFor(latest: { current: Props }, tell: (words: string) => void): uPlot.Options {
  const { type, otherwise, timed } = latest.current;
  const paint = paintsOf(document.documentElement);
  const axis = {
    font: font(10.5),
    stroke: paint("caption"),
    ticks: { show: false },
    grid: { stroke: paint("grid"), width: 1 },
  };
  const isBool = type?.kind === Type_Kind.BOOL;
  const paths = type?.kind === Type_Kind.NUMBER ? undefined : uPlot.paths.stepped?.({ align: 1 });
  const series = { width: 1.75, points: { show: false }, ...(paths && { paths }) };
  const name = (value: number) => (isBool ? (value ? "Yes" : "No") : (type?.enumValues[value] ?? figures(value)));
  const drawMark = (plot: uPlot) => {
    const { mark } = latest.current;
    if (mark === undefined) return;
    plot.ctx.fillStyle = paint("ink");
    plot.ctx.fillRect(plot.valToPos(mark, "x", true), plot.bbox.top, devicePixelRatio, plot.bbox.height);
  };
  const readCursor = ({ cursor: { idx }, data }: uPlot) => {
    const [time, value] = [data[0][idx ?? -1], data.at(-1)?.[idx ?? -1]];
    if (time === undefined) tell("");
    else if (typeof value === "number")
      tell(`${clockTime(time)} · ${paths ? name(value) : showNumber(toSi(value, type), type)}`);
  };
  return {
    width: 0,
    height: 0,
    padding: [6, 14, timed ? 0 : 6, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: {
      x: { time: false, range: () => [latest.current.from, latest.current.to] },
      y: { range: (_, low, high) => (isBool ? [-0.1, 1.1] : valueRange(low, high)) },
    },
    axes: [
      {
        ...axis,
        size: timed ? 20 : 0,
        gap: 4,
        space: 60,
        incrs: timeSteps,
        values: (_, times) => times.map((time) => (timed ? clockTime(time) : "")),
      },
      {
        ...axis,
        size: 46,
        gap: 4,
        space: 20,
        ...(!otherwise && { splits: extremes }),
        values: (_, values) => values.map(name),
        ...(paths && { incrs: [1, 2, 5, 10, 100, 1e3, 1e4, 1e6, 1e9] }),
      },
    ],
    series: [
      {},
      ...(otherwise ? [{ ...series, stroke: paint("caption"), dash: [5, 5] }] : []),
      { ...series, stroke: paint(otherwise ? "trial" : "water") },
    ],
    hooks: { draw: [drawMark], setCursor: [readCursor] },
  };
}

export function Chart(props: Props) {
  const element = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const holder = element.current;
    if (!holder) return;
    const made = (plot.current = new uPlot(
      optionsFor(latest, (words) => (holder.dataset.cursor = words)),
      aligned(props),
      holder,
    ));
    const observer = new ResizeObserver(() => made.setSize({ width: holder.clientWidth, height: holder.clientHeight }));
    observer.observe(holder);
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [theme.value, props.timed]);

  const { line, length, from, to, mark } = props;
  useLayoutEffect(() => plot.current?.setData(aligned(props)), [line.times, length, from, to, mark]);

  return <div ref={element} class="chart" role="img" aria-label={props.label} />;
}
