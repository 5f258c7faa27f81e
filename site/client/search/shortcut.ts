function isTyping(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches("input, textarea, select");
}

/** All of search that every page loads: the keys that lead to the field. The rest arrives once it has the focus. */
export function startSearchBox(root: HTMLElement): void {
  const input = root.querySelector("input");
  addEventListener("keydown", (event) => {
    const command = event.ctrlKey || event.metaKey;
    if (command ? event.key !== "k" : event.key !== "/" || isTyping(event.target)) return;
    event.preventDefault();
    const field = document.querySelector<HTMLInputElement>("#query") ?? input;
    field?.focus();
    field?.select();
  });
  const load = async (): Promise<unknown> => new (await import("./box.ts")).SearchBox(root);
  if (document.activeElement === input) load();
  else input?.addEventListener("focus", load, { once: true });
}
