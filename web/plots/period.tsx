import type { ReactNode } from "react";
import { useSearchParam } from "../app/use-search-param.ts";
import { SegmentedControl } from "../ui/forms/segmented-control.tsx";
import { t } from "./messages.ts";

const PERIODS = [7, 30, 90];

/** Returns the number of days that `?days=` selects. */
export function usePeriod(): number {
  const [days] = useSearchParam("days");
  return PERIODS.find((period) => String(period) === days) ?? 30;
}

export function PeriodPicker(): ReactNode {
  const [, setDays] = useSearchParam("days");
  const options = PERIODS.map((period) => ({ value: String(period), label: t.days(period) }));
  return <SegmentedControl label={t.period} options={options} value={String(usePeriod())} onChange={setDays} />;
}
