import type { McpUiHostContext, McpUiStyleVariableKey } from "@modelcontextprotocol/ext-apps/app-bridge";
import { locale } from "../i18n/locale.ts";

/** The tallest that an app is shown in the page. A taller one scrolls inside its frame. */
export const MAX_INLINE_HEIGHT = 800;

export const DARK_THEME = matchMedia("(prefers-color-scheme: dark)");

/** The variables that MCP Apps names, each with the variable of Madang's theme that fills it. */
const STYLE_VARIABLES = {
  "--color-background-primary": "--color-surface",
  "--color-background-secondary": "--color-sunken",
  "--color-background-tertiary": "--color-line",
  "--color-background-inverse": "--color-ink",
  "--color-background-info": "--color-accent-soft",
  "--color-background-danger": "--color-bad-soft",
  "--color-background-success": "--color-good-soft",
  "--color-background-warning": "--color-warn-soft",
  "--color-text-primary": "--color-ink",
  "--color-text-secondary": "--color-muted",
  "--color-text-tertiary": "--color-muted",
  "--color-text-inverse": "--color-surface",
  "--color-text-info": "--color-accent",
  "--color-text-danger": "--color-bad",
  "--color-text-success": "--color-good",
  "--color-text-warning": "--color-warn",
  "--color-border-primary": "--color-edge",
  "--color-border-secondary": "--color-line",
  "--color-ring-primary": "--color-accent",
  "--font-sans": "--font-sans",
  "--font-mono": "--font-mono",
} satisfies Partial<Record<McpUiStyleVariableKey, string>>;

/** Describes the page around a frame as it is now: its theme, language and size. */
export function readHostContext(frame: HTMLIFrameElement, isFullScreen: boolean): Record<string, unknown> {
  const theme = getComputedStyle(document.documentElement);
  const variables = Object.entries(STYLE_VARIABLES).map(([name, own]) => [name, theme.getPropertyValue(own)]);
  const { clientWidth: width, clientHeight: height } = frame;
  return {
    theme: DARK_THEME.matches ? "dark" : "light",
    styles: { variables: Object.fromEntries(variables) },
    displayMode: isFullScreen ? "fullscreen" : "inline",
    availableDisplayModes: ["inline", "fullscreen"],
    containerDimensions: isFullScreen ? { width, height } : { width, maxHeight: MAX_INLINE_HEIGHT },
    locale: navigator.languages.find((tag) => tag.split("-")[0] === locale) ?? locale,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    userAgent: "Madang",
    platform: "web",
    deviceCapabilities: { touch: navigator.maxTouchPoints > 0, hover: matchMedia("(hover: hover)").matches },
  } satisfies McpUiHostContext;
}
