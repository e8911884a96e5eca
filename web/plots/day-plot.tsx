import { type ReactNode, useState } from "react";
import { formatNumber } from "../i18n/format.ts";
import { locale } from "../i18n/locale.ts";
import { classNames } from "../ui/class-names.ts";
import { Disclosure } from "../ui/layout/disclosure.tsx";
import { Table } from "../ui/layout/table.tsx";
import { t } from "./messages.ts";
import { axisTop, lastDays, sumOf } from "./scale.ts";

const FILLS = {
  accent: "fill-accent",
  faint: "fill-accent/45",
  good: "fill-good/55",
  neutral: "fill-muted/50",
  bad: "fill-bad",
};

interface Series<Point> {
  label: string;
  fill: keyof typeof FILLS;
  value: (point: Point) => number;
}

interface DayPlotProps<Point> {
  title: string;
  /** The number of days to show, ending today. */
  period: number;
  /** Points of the same day are added up. A day without points has no bar. */
  points: Point[];
  /** The series are stacked, with the first at the bottom. */
  series: Series<Point>[];
  format?: (value: number) => string;
}

interface DayBar {
  day: string;
  values: number[];
}

function formatDay(day: string): string {
  return new Date(day).toLocaleDateString(locale, { month: "short", day: "numeric", timeZone: "UTC" });
}

/** A bar chart with one bar per day. Hovering over a bar shows its values, and a table below lists them all. */
export function DayPlot<Point extends { day: string }>(props: DayPlotProps<Point>): ReactNode {
  const { title, period, points, series, format = formatNumber } = props;
  const [hoveredDay, setHoveredDay] = useState<string>();
  const byDay = Map.groupBy(points, ({ day }) => day);
  const bars = lastDays(period).map((day): DayBar => {
    const dayPoints = byDay.get(day);
    return { day, values: dayPoints ? series.map(({ value }) => sumOf(dayPoints.map(value))) : [] };
  });
  const highest = bars.reduce((best, bar) => (sumOf(bar.values) > sumOf(best.values) ? bar : best));
  const top = axisTop(Math.round(sumOf(highest.values)));
  const hoveredBar = bars.find(({ day }) => day === hoveredDay);
  const ticks = bars.filter((_, index) => [0, Math.floor(period / 2), period - 1].includes(index));

  return (
    <figure className="card grid content-start gap-3 p-4">
      <figcaption className="flex flex-wrap items-baseline gap-x-3 gap-y-1 text-xs text-muted">
        <span className="mr-auto text-sm font-medium text-ink">{title}</span>
        {hoveredBar && formatDay(hoveredBar.day)}
        {series.map(({ label, fill }, index) => (
          <span key={label} className="flex items-center gap-1.5">
            <svg aria-hidden="true" viewBox="0 0 8 8" className={classNames("size-2", FILLS[fill])}>
              <rect width="8" height="8" rx="2" />
            </svg>
            {label}
            {hoveredBar?.values[index] !== undefined && (
              <b className="font-medium text-ink">{format(hoveredBar.values[index])}</b>
            )}
          </span>
        ))}
      </figcaption>
      <div className="grid grid-cols-[auto_1fr] gap-x-2 gap-y-1.5 pt-1 text-xs text-muted tabular-nums">
        <div aria-hidden className="-my-2 flex flex-col justify-between text-right whitespace-nowrap">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{format(value)}</span>
          ))}
        </div>
        <svg
          role="img"
          aria-label={t.summary(title, formatDay(highest.day), format(sumOf(highest.values)))}
          viewBox={`0 0 ${period} 100`}
          preserveAspectRatio="none"
          className="h-32 w-full overflow-visible"
          onPointerLeave={() => setHoveredDay(undefined)}
        >
          <path
            d={`M0 0H${period}M0 50H${period}M0 100H${period}`}
            vectorEffect="non-scaling-stroke"
            className="stroke-line"
          />
          {bars.map(({ day, values }, index) => (
            <g key={day} onPointerEnter={() => setHoveredDay(day)}>
              <rect x={index} width="1" height="100" className="fill-transparent hover:fill-ink/5" />
              {series.slice(0, values.length).map(({ label, fill }, layer) => (
                <rect
                  key={label}
                  x={index + 0.15}
                  width="0.7"
                  y={100 - (sumOf(values.slice(0, layer + 1)) / top) * 100}
                  height={((values[layer] ?? 0) / top) * 100}
                  className={classNames("pointer-events-none", FILLS[fill])}
                />
              ))}
            </g>
          ))}
        </svg>
        <div aria-hidden className="col-start-2 flex justify-between">
          {ticks.map(({ day }) => (
            <span key={day}>{formatDay(day)}</span>
          ))}
        </div>
      </div>
      <Disclosure summary={t.asTable}>
        <Table
          label={title}
          head={[t.day, ...series.map(({ label }) => label)]}
          rows={bars
            .filter(({ values }) => values.length > 0)
            .map(({ day, values }) => [formatDay(day), ...values.map((value) => format(value))])
            .toReversed()}
        />
      </Disclosure>
    </figure>
  );
}
