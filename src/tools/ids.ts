/** A tool's id is `server/name`. Its name may hold a slash, and a server's cannot. */
export const splitToolId = (id: string) => ({
  server: id.slice(0, Math.max(0, id.indexOf('/'))),
  name: id.slice(id.indexOf('/') + 1),
});

export const wildcardOf = (id: string) => `${splitToolId(id).server}/*`;

/** A tool's own settings over those of `server/*`. Undefined when there are neither. */
export function overlaid<Tool extends object>(tools: Record<string, Tool>, id: string): Tool | undefined {
  const [all, own] = [tools[wildcardOf(id)], tools[id]];
  return all && own ? { ...all, ...own } : (all ?? own);
}
