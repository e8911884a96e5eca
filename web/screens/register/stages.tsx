import { Circle, CircleCheck, CircleX, KeyRound, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import type { Inspection, InspectionStage } from "../../../workers/contract/market/inspections.ts";
import { classNames } from "../../ui/class-names.ts";
import { t } from "./messages.ts";

const STAGE_NAMES: InspectionStage["name"][] = ["address", "reach", "http", "auth", "handshake", "tools"];

const STATES = {
  passed: { icon: CircleCheck, look: "text-good" },
  failed: { icon: CircleX, look: "text-bad" },
  locked: { icon: KeyRound, look: "text-warn" },
  running: { icon: LoaderCircle, look: "text-muted motion-safe:animate-spin" },
  unreached: { icon: Circle, look: "text-edge" },
};

const STAGGER_MS = 60;

function getStageState(name: InspectionStage["name"], inspection: Inspection | undefined): keyof typeof STATES {
  if (!inspection) return "running";
  const stage = inspection.stages.find((each) => each.name === name);
  if (!stage) return "unreached";
  if (stage.ok) return "passed";
  return inspection.problem?.code === "auth_required" ? "locked" : "failed";
}

/** Shows the result of each stage of an inspection. `inspection` is undefined while it is still running. */
export function InspectionStages({ inspection }: { inspection: Inspection | undefined }): ReactNode {
  return (
    <ol aria-label={t.inspection} className="grid grid-cols-3 gap-2 sm:flex sm:items-center">
      {STAGE_NAMES.map((name, index) => {
        const state = getStageState(name, inspection);
        const { icon: Icon, look } = STATES[state];
        return (
          <li
            key={name}
            className="flex items-center gap-1.5 text-xs font-medium sm:not-last:flex-auto sm:not-last:after:ml-0.5 sm:not-last:after:flex-1 sm:not-last:after:border-t sm:not-last:after:border-line"
          >
            <Icon
              key={state}
              style={{ transitionDelay: `${index * STAGGER_MS}ms` }}
              className={classNames(look, "motion-safe:transition-opacity starting:opacity-0")}
            />
            {t.stages[name]}
            <span className="sr-only">: {t.states[state]}</span>
          </li>
        );
      })}
    </ol>
  );
}
