/** Names are written as character codes wherever Mermaid, Markdown or HTML might read them as markup. */
export function mermaidLabel(text: string): string {
  return `"${text.replace(/[^A-Za-z0-9 ./,:-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}
