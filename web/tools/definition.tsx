import { Eye, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tool } from "../../workers/contract/mcp.ts";
import { Json } from "../ui/code.tsx";
import { Disclosure } from "../ui/disclosure.tsx";
import { Badge } from "../ui/notice.tsx";
import { t } from "./messages.ts";
import { asksForNothing, type Property, propertiesOf, type Shape, shapeOf, typeName } from "./shape.ts";

/** A tool's name, with what its annotations claim. */
export function ToolName({ tool: { name, annotations } }: { tool: Tool }): ReactNode {
  return (
    <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
      <code className="font-semibold">{name}</code>{" "}
      {annotations?.readOnlyHint && <Badge icon={Eye}>{t.readOnly}</Badge>}
      {annotations?.destructiveHint && !annotations.readOnlyHint && (
        <Badge tone="warn" icon={TriangleAlert}>
          {t.destructive}
        </Badge>
      )}
    </span>
  );
}

interface ParameterLabelProps {
  name: string;
  type: string;
  required: boolean | undefined;
  title?: string | undefined;
  fallback?: unknown;
}

export function ParameterLabel({ name, type, required, title, fallback }: ParameterLabelProps): ReactNode {
  const facts = [type, required && t.required, fallback !== undefined && `${t.default} ${JSON.stringify(fallback)}`];
  // Schema generators title every property with its own name, which would say it twice.
  const repeats = title?.replace(/\s/g, "").toLowerCase() === name.replace(/_/g, "").toLowerCase();
  return (
    <span className="flex flex-wrap items-baseline gap-x-2 font-medium">
      {title && !repeats && `${title} `}
      <code className="text-[13px]">{name}</code>{" "}
      <span className="text-xs font-normal text-muted">{facts.filter(Boolean).join(" · ")}</span>
    </span>
  );
}

/** A schema's properties, to read, or the schema itself if they do not describe it. */
export function Parameters({ schema }: { schema: unknown }): ReactNode {
  const properties = propertiesOf(shapeOf(schema));
  if (properties.length > 0) return <Properties list={properties} />;
  return asksForNothing(schema) ? <p className="text-muted">{t.noParameters}</p> : <Json value={schema} />;
}

function innermost(shape: Shape): Shape {
  return shape.kind === "array" ? innermost(shape.items()) : shape;
}

function Properties({ list }: { list: Property[] }): ReactNode {
  return (
    <ul className="grid gap-2.5 border-l-2 pl-3">
      {list.map(({ name, required, shape }) => {
        const item = innermost(shape);
        const members = propertiesOf(item);
        return (
          <li key={name} className="grid gap-0.5">
            <ParameterLabel name={name} type={typeName(shape)} required={required} fallback={shape.default} />
            {shape.description && <p className="text-muted">{shape.description}</p>}
            {item.kind === "enum" && (
              <code className="text-xs">{item.choices.map(({ label }) => label).join(" | ")}</code>
            )}
            {members.length > 0 && (
              <Disclosure summary={<code className="truncate">{members.map((member) => member.name).join(", ")}</code>}>
                <Properties list={members} />
              </Disclosure>
            )}
          </li>
        );
      })}
    </ul>
  );
}
