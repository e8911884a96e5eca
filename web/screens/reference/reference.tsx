import { useQuery } from "@tanstack/react-query";
import { Braces, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { apiUrl } from "../../../workers/contract/routes/calls.ts";
import { fetchApi } from "../../api/client.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { buttonClass } from "../../ui/button.tsx";
import { SearchInput } from "../../ui/forms/field.tsx";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { PageLayout, Section } from "../../ui/layout/page.tsx";
import { EmptyState, QueryView } from "../../ui/status/states.tsx";
import { Json } from "../../ui/text/code.tsx";
import { CopyLine } from "../../ui/text/copy.tsx";
import { listOperations, type OpenApiDocument } from "./document.ts";
import { t } from "./messages.ts";
import { OperationRow } from "./operation.tsx";

export default function Reference(): ReactNode {
  const openApi = useQuery({
    queryKey: ["/openapi.json"],
    queryFn: async (): Promise<OpenApiDocument> => (await fetchApi("GET /openapi.json", {})).json(),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const source = (
    <a href={apiUrl("GET /openapi.json")} className={buttonClass()}>
      <Braces />
      openapi.json
    </a>
  );
  return (
    <PageLayout title={t.title} description={t.description} actions={source}>
      <QueryView query={openApi}>{(data) => <OperationList openApi={data} />}</QueryView>
    </PageLayout>
  );
}

function OperationList({ openApi }: { openApi: OpenApiDocument }): ReactNode {
  const [search, setSearch] = useSearchParam("q");
  const words = search.toLowerCase().split(/\s+/);
  const matches = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const operations = listOperations(openApi).filter(({ method, path, summary }) =>
    matches(`${method} ${path} ${summary}`),
  );
  const groups = [...Map.groupBy(operations, ({ tags }) => tags.join())].toSorted(([a], [b]) => a.localeCompare(b));
  const schemas = Object.entries(openApi.components.schemas).filter(([name]) => matches(name));
  return (
    <div className="grid items-start gap-x-10 md:grid-cols-[12rem_1fr]">
      <nav aria-label={t.groups} className="sticky top-6 grid max-h-[80dvh] overflow-y-auto max-md:hidden">
        {groups.map(([tag]) => (
          <a
            key={tag}
            href={`#${tag}`}
            className="rounded-md px-2.5 py-1 text-muted -outline-offset-2 hover:bg-sunken hover:text-ink"
          >
            {tag}
          </a>
        ))}
      </nav>
      <div className="grid gap-8">
        <div className="grid gap-3">
          <CopyLine text={openApi.servers[0]?.url ?? ""} />
          <p className="text-muted">{t.conventions}</p>
          <SearchInput label={t.search} defaultValue={search} onChange={({ target }) => setSearch(target.value)} />
        </div>
        {groups.length + schemas.length === 0 && <EmptyState icon={SearchX} title={t.noMatch} />}
        {groups.map(([tag, members]) => (
          <div key={tag} id={tag} className="scroll-mt-6">
            <Section title={tag}>
              <ul className="card divide-y">
                {members.map((operation) => (
                  <OperationRow key={operation.method + operation.path} operation={operation} openApi={openApi} />
                ))}
              </ul>
            </Section>
          </div>
        ))}
        {schemas.length > 0 && (
          <Section title={t.schemas}>
            <ul className="card divide-y">
              {schemas.map(([name, schema]) => (
                <li key={name} className="px-3 py-2">
                  <Disclosure summary={<code className="text-[13px] text-ink">{name}</code>}>
                    <Json value={schema} />
                  </Disclosure>
                </li>
              ))}
            </ul>
          </Section>
        )}
      </div>
    </div>
  );
}
