// Added to pages as they are sent, so nothing of it is ever in a built site. No file of a site begins with a dot.

export const RELOAD_SCRIPT_PATH = "/.pi-brain/reload.js";
export const VERSION_PATH = "/.pi-brain/version";

/**
 * A file of its own, as the content security policy demands. It asks instead of holding a connection open,
 * since a browser allows only six to one host and each tab would take one. It waits while something is being typed.
 */
export const RELOAD_SCRIPT = `{
  const shown = document.currentScript.dataset.version;
  const timer = setInterval(async () => {
    const field = document.activeElement;
    if (document.hidden || (field?.matches("input, textarea") && field.value !== "")) return;
    const latest = await fetch("${VERSION_PATH}").then((answer) => (answer.ok ? answer.text() : shown), () => shown);
    if (latest === shown) return;
    clearInterval(timer);
    location.reload();
  }, 1000);
}
`;

export function withReload(page: string, version: string): string {
  return page.replace(
    "</head>",
    `<script defer src="${RELOAD_SCRIPT_PATH}" data-version="${version}"></script></head>`,
  );
}
