import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/cache.ts";
import { AppRoutes } from "./app/routes.tsx";
import { Shell } from "./app/shell.tsx";
import { locale } from "./i18n/locale.ts";
import { ignoreSecondPresses } from "./ui/forms/second-press.ts";

document.documentElement.lang = locale;
ignoreSecondPresses();

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root");

createRoot(root).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <Shell>
        <AppRoutes />
      </Shell>
    </QueryClientProvider>
  </StrictMode>,
);
