import type { ReactNode } from "react";
import type { JsonObject } from "../../../workers/contract/common.ts";
import { SchemaParameters } from "../../tools/definition.tsx";
import { shapeProperties, toFormShape } from "../../tools/shape.ts";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { Badge } from "../../ui/status/notice.tsx";
import { Code, Json } from "../../ui/text/code.tsx";
import {
  type ApiOperation,
  buildCurlCommand,
  type MediaTypeMap,
  type OpenApiDocument,
  querySchemaOf,
} from "./document.ts";
import { t } from "./messages.ts";

export function OperationRow({ operation, openApi }: { operation: ApiOperation; openApi: OpenApiDocument }): ReactNode {
  const { method, path, summary, requestBody, responses, "x-access": access } = operation;
  const querySchema = querySchemaOf(operation);
  const heading = (
    <span className="flex flex-1 flex-wrap items-center gap-x-3 gap-y-0.5">
      <code className="flex text-[13px] text-ink">
        <b className="w-14 shrink-0 font-semibold text-accent">{method}</b> {path}
      </code>{" "}
      <span className="flex-1 basis-48 font-normal">{summary}</span>{" "}
      {access !== "user" && <Badge>{t.access[access]}</Badge>}
    </span>
  );
  return (
    <li className="px-3 py-2">
      <Disclosure summary={heading}>
        <div className="grid gap-4 pb-2 sm:pl-4.5">
          <Code text={buildCurlCommand(operation, openApi)} />
          {querySchema && (
            <OperationSection title={t.query}>
              <SchemaParameters schema={querySchema} />
            </OperationSection>
          )}
          {requestBody && <BodySection title={t.body} content={requestBody.content} openApi={openApi} />}
          {Object.entries(responses)
            .filter(([status]) => status !== "default")
            .map(([status, { content = {} }]) => (
              <BodySection key={status} title={t.response(status)} content={content} openApi={openApi} />
            ))}
        </div>
      </Disclosure>
    </li>
  );
}

function OperationSection({
  title,
  note,
  children,
}: {
  title: string;
  note?: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="grid gap-2">
      <h3 className="font-medium">
        {title} <code className="ml-1 text-xs font-normal text-muted">{note}</code>
      </h3>
      {children}
    </div>
  );
}

function BodySection({
  title,
  content,
  openApi,
}: {
  title: string;
  content: MediaTypeMap;
  openApi: OpenApiDocument;
}): ReactNode {
  const schema = content["application/json"]?.schema;
  return (
    <OperationSection title={title} note={Object.keys(content).join(", ")}>
      {schema && <SchemaView schema={schema} components={openApi.components} />}
    </OperationSection>
  );
}

function SchemaView({ schema, components }: { schema: JsonObject } & Pick<OpenApiDocument, "components">): ReactNode {
  // Each `$ref` points into the document's `components`, so they are added to the schema.
  const resolvable = { ...schema, components };
  if (shapeProperties(toFormShape(resolvable)).length === 0) return <Json value={schema} />;
  return (
    <>
      <SchemaParameters schema={resolvable} />
      <Disclosure summary="JSON Schema">
        <Json value={schema} />
      </Disclosure>
    </>
  );
}
