import { Eye, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tool } from "../../workers/contract/protocol/mcp.ts";
import { Disclosure } from "../ui/layout/disclosure.tsx";
import { Badge } from "../ui/status/notice.tsx";
import { Json } from "../ui/text/code.tsx";
import { t } from "./messages.ts";
import {
  type FormShape,
  type ShapeProperty,
  shapeProperties,
  takesNoArguments,
  toFormShape,
  typeName,
} from "./shape.ts";

/** A tool's name, with badges for its read-only and destructive annotations. */
export function ToolTitle({ tool: { name, annotations } }: { tool: Tool }): ReactNode {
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
  defaultValue?: unknown;
}

export function ParameterLabel({ name, type, required, title, defaultValue }: ParameterLabelProps): ReactNode {
  const facts = [
    type,
    required && t.required,
    defaultValue !== undefined && `${t.default} ${JSON.stringify(defaultValue)}`,
  ];
  // Schema generators use a property's name as its title, and such a title is not shown a second time.
  const titleRepeatsName = title?.replace(/\s/g, "").toLowerCase() === name.replace(/_/g, "").toLowerCase();
  return (
    <span className="flex flex-wrap items-baseline gap-x-2 font-medium">
      {title && !titleRepeatsName && `${title} `}
      <code className="text-[13px]">{name}</code>{" "}
      <span className="text-xs font-normal text-muted">{facts.filter(Boolean).join(" · ")}</span>
    </span>
  );
}

/** Lists a schema's properties read-only. A schema that takes input but has no properties is shown as JSON. */
export function SchemaParameters({ schema }: { schema: unknown }): ReactNode {
  const properties = shapeProperties(toFormShape(schema));
  if (properties.length > 0) return <PropertyList list={properties} />;
  return takesNoArguments(schema) ? <p className="text-muted">{t.noParameters}</p> : <Json value={schema} />;
}

function innermostItemShape(shape: FormShape): FormShape {
  return shape.kind === "array" ? innermostItemShape(shape.items()) : shape;
}

function PropertyList({ list }: { list: ShapeProperty[] }): ReactNode {
  return (
    <ul className="grid gap-2.5 border-l-2 pl-3">
      {list.map(({ name, required, shape }) => {
        const item = innermostItemShape(shape);
        const members = shapeProperties(item);
        return (
          <li key={name} className="grid gap-0.5">
            <ParameterLabel name={name} type={typeName(shape)} required={required} defaultValue={shape.default} />
            {shape.description && <p className="text-muted">{shape.description}</p>}
            {item.kind === "enum" && (
              <code className="text-xs">{item.choices.map(({ label }) => label).join(" | ")}</code>
            )}
            {members.length > 0 && (
              <Disclosure summary={<code className="truncate">{members.map((member) => member.name).join(", ")}</code>}>
                <PropertyList list={members} />
              </Disclosure>
            )}
          </li>
        );
      })}
    </ul>
  );
}
