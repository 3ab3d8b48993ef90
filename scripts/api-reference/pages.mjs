/** @import { Code, Declaration, EntryPoint, Member } from "./model.js" */

/** @param {EntryPoint} entryPoint */
const fileOf = ({ name }) => `${name.split("/").at(-1)}.md`;
/** @param {string} text */
const escaped = (text) => text.replace(/[\\`*_<|$]|\[(?!\])/g, "\\$&");
/** A comment is Markdown, but outside its code spans `<name>` is no tag. @param {string} text */
const prose = (text) => text.replace(/(`[^`]*`)|[<*$]/g, (all, span) => span ?? `\\${all}`);
/** @param {string} text */
const cell = (text) => prose(text).replace(/\s+/g, " ").replaceAll("|", "\\|");

/** @type {(headings: string[], rows: string[][]) => string} */
function table(headings, rows) {
  const lines = [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`);
  return rows.length > 0 ? lines.join("\n") : "";
}

/**
 * By name, but with a class or function first and so each class beside its props.
 * @param {readonly Declaration[]} declarations
 */
function inReadingOrder(declarations) {
  const values = declarations.filter(({ exported }) => exported === "value").map(({ name }) => name);
  /** @param {Declaration} declaration */
  const key = ({ name }) => {
    const owner = name.replace(/Props$/, "");
    return values.includes(owner) ? `0 ${owner} ${name}` : `1 ${name}`;
  };
  return declarations.toSorted((a, b) => (key(a) < key(b) ? -1 : 1));
}

class Page {
  /**
   * @param {EntryPoint} entryPoint
   * @param {readonly EntryPoint[]} all
   */
  constructor(entryPoint, all) {
    this.entryPoint = entryPoint;
    this.all = all;
  }

  /** @param {Code} code */
  linked(code) {
    const parts = code.map((part) => {
      if (typeof part === "string") return escaped(part);
      const home = [this.entryPoint, ...this.all].find((entry) => entry.declarations.some(({ id }) => id === part.id));
      return `[${part.name}](${home && home !== this.entryPoint ? fileOf(home) : ""}#${part.name.toLowerCase()})`;
    });
    return parts.join("");
  }

  /** @param {Declaration} declaration */
  members({ kind, name: owner, members }) {
    /** @param {Member} member */
    const label = ({ name, optional, isStatic }) => `\`${isStatic ? `${owner}.` : ""}${name}${optional ? "?" : ""}\``;
    /** @param {Member} member */
    const signature = (member) => {
      const name = member.kind === "constructor" ? `\`new ${owner}\`` : label(member);
      return `${name}${member.kind === "property" ? ": " : ""}${this.linked(member.code)}`;
    };
    /** @param {Member} member */
    const description = (member) => cell(`${member.comment}${member.default ? ` Default: ${member.default}` : ""}`);
    if (kind === "class" || kind === "function" || members.some((member) => member.kind === "method")) {
      const rows = members.map((member) => [signature(member), description(member)]);
      return table(["Member", "Description"], rows);
    }
    const rows = members.map((member) => [
      label(member),
      this.linked(member.code),
      cell(member.default ?? ""),
      cell(member.comment),
    ]);
    return table(["Prop", "Type", "Default", "Description"], rows);
  }

  /** @param {Declaration} declaration */
  section(declaration) {
    const { name, kind, exported, bases, code, comment } = declaration;
    const facts = [
      prose(comment),
      bases.length > 0 && `Extends ${bases.map((base) => this.linked(base)).join(", ")}.`,
      kind === "class" && exported === "type" && "Exported as a type only.",
      exported === "none" && "Not exported.",
    ];
    const definition = code.length > 0 ? `\`${name}\`${this.linked(code)}` : "";
    return [`### ${name}`, facts.filter(Boolean).join(" "), definition, this.members(declaration)];
  }

  toString() {
    const { name, declarations } = this.entryPoint;
    const topics = [...new Set(declarations.map(({ topic }) => topic))].toSorted().map((topic) => ({
      topic,
      items: inReadingOrder(declarations.filter((declaration) => declaration.topic === topic)),
    }));
    const others = this.all.filter((entry) => entry !== this.entryPoint);
    const contents = topics.map(({ topic, items }) => {
      const links = items.filter(({ exported }) => exported === "value").map((item) => this.linked([item]));
      return [`[${topic}](#folder-${topic})`, links.join(", ")];
    });
    const blocks = [
      "<!-- Written by `npm run api-reference` from the doc comments in constructs/. Edit those, not this page. -->",
      `# \`${name}\``,
      `What you can import from \`"${name}"\`. A \`?\` marks what is optional, and \`readonly\` is left out of types. ` +
        `Other entry points: ${others.map((entry) => `[\`${entry.name}\`](${fileOf(entry)})`).join(", ")}.`,
      table(["Folder", "Classes and functions"], contents),
      ...topics.flatMap(({ topic, items }) => [`## Folder ${topic}`, ...items.flatMap((item) => this.section(item))]),
    ];
    return `${blocks.filter(Boolean).join("\n\n")}\n`;
  }
}

/**
 * The text of each page, by its file's name.
 * @param {readonly EntryPoint[]} entryPoints
 */
export function pagesOf(entryPoints) {
  return Object.fromEntries(entryPoints.map((entry) => [fileOf(entry), new Page(entry, entryPoints).toString()]));
}
