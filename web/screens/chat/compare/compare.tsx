import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { callApi } from "../../../api/client.ts";
import { PageLayout } from "../../../ui/layout/page.tsx";
import { QueryView } from "../../../ui/status/states.tsx";
import { ComparisonView } from "./comparison.tsx";
import { t } from "./messages.ts";
import { NewComparison } from "./new-comparison.tsx";

export default function Compare({ id }: { id: string | undefined }): ReactNode {
  return id ? <StoredComparison id={id} /> : <NewComparison />;
}

function StoredComparison({ id }: { id: string }): ReactNode {
  const comparison = useQuery({
    queryKey: ["/comparisons", id],
    queryFn: () => callApi("GET /comparisons/{id}", { params: { id } }),
    // A column's model may be changed while it goes on alone, so nothing is kept for a later visit.
    gcTime: 0,
  });
  if (comparison.data) return <ComparisonView comparison={comparison.data} />;
  return (
    <PageLayout title={t.title} width="medium">
      <QueryView query={comparison}>{() => null}</QueryView>
    </PageLayout>
  );
}
