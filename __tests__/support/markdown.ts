interface CommonMark {
  readonly Parser: new () => { parse(markdown: string): unknown };
  readonly HtmlRenderer: new () => { render(document: unknown): string };
}

/** By the reference implementation of CommonMark, which GitHub's dialect extends. */
export function renderMarkdown(markdown: string): string {
  const { Parser, HtmlRenderer } = require("commonmark") as CommonMark;
  return new HtmlRenderer().render(new Parser().parse(markdown));
}

/** What GitHub searches for mentions and links: the rendered text that is not code. */
export function proseOf(markdown: string): string {
  return decodeHtml(renderMarkdown(markdown).replace(/<code[^]*?<\/code>/g, " "));
}

export function decodeHtml(html: string): string {
  const named: Record<string, string> = { lt: "<", gt: ">", quot: '"', amp: "&" };
  return html.replace(/&(?:#(\d+)|(lt|gt|quot|amp));/g, (_, code, name) => named[name] ?? String.fromCharCode(code));
}
