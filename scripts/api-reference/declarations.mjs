// Reads the public API from dist/, where the compiler has already written out every inferred type.
import { readFileSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import * as ts from "typescript/ast";
import { API, ModuleKind, SymbolFlags } from "typescript/sync";
import { root } from "../process.mjs";

/** @import { Checker, Symbol } from "typescript/sync" */
/** @import { Code, Declaration, EntryPoint, Member } from "./model.js" */

/** @type {Partial<Record<ts.SyntaxKind, Declaration["kind"]>>} */
const KINDS = {
  [ts.SyntaxKind.ClassDeclaration]: "class",
  [ts.SyntaxKind.InterfaceDeclaration]: "interface",
  [ts.SyntaxKind.TypeAliasDeclaration]: "type",
  [ts.SyntaxKind.FunctionDeclaration]: "function",
  [ts.SyntaxKind.VariableDeclaration]: "constant",
};

/** @param {ts.Node} node */
const pathOf = (node) => relative(join(root, "dist", "constructs"), node.getSourceFile().fileName).split(sep);
/** @param {ts.Node} node */
const isOurs = (node) => pathOf(node)[0] !== "..";
/** @param {ts.Node} node */
const idOf = (node) => `${pathOf(node).join("/")}:${node.pos}`;
/** @type {(node: ts.Node, kind: ts.SyntaxKind) => boolean} */
const hasModifier = (node, kind) => node.getModifiers()?.some((modifier) => modifier.kind === kind) ?? false;

/** @type {(node: ts.Node) => ts.Node[]} */
const descendants = (node) => [...node.childrenIter()].flatMap((child) => [child, ...descendants(child)]);

/**
 * From the comment's text, because the compiler takes any `@word` for a tag and drops the backticks of some.
 * @param {ts.Node} node
 */
function documentation(node) {
  const text = (node.jsDoc?.at(-1)?.getText() ?? "").slice(3, -2).replace(/^ *\* ?/gm, "");
  const [comment = "", fallback] = text.replace(/\{@link (\S+)\}/g, "`$1`").split(/(?:^|\s)@default\s/);
  return { comment: comment.trim(), default: fallback?.trim() };
}

/** @param {ts.Node} node */
function isPublic(node) {
  const { PrivateKeyword, ProtectedKeyword } = ts.SyntaxKind;
  const hidden = hasModifier(node, PrivateKeyword) || hasModifier(node, ProtectedKeyword);
  return !hidden && !node.jsDoc?.some((comment) => /\s@internal\b/.test(comment.getText()));
}

class Reader {
  /** What public signatures have named so far, by id. @type {Map<string, ts.Node>} */
  mentioned = new Map();
  /** What any entry point exports, by id. @type {Map<string, "value" | "type">} */
  exported = new Map();

  /** @param {Checker} checker */
  constructor(checker) {
    this.checker = checker;
  }

  /** @param {Symbol | undefined} symbol */
  declarationOf(symbol) {
    const target = symbol && symbol.flags & SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
    return target?.declarations[0]?.resolve();
  }

  /** @param {string} file */
  exportsOf(file) {
    const module = this.checker.getSymbolOfSourceFile(file);
    if (!module) throw new Error(`${file} is not a module.`);
    const values = this.checker.getPropertiesOfType(this.checker.getTypeOfSymbol(module)).map(({ name }) => name);
    return this.checker.getExportsOfModule(module).map((symbol) => {
      const node = this.declarationOf(symbol);
      if (!node) throw new Error(`${symbol.name} of ${file} has no declaration.`);
      this.exported.set(idOf(node), values.includes(symbol.name) ? "value" : "type");
      return node;
    });
  }

  /**
   * The text of `node` from `start`, on one line and without comments.
   * @param {ts.Node} node
   * @param {number} [start]
   * @returns {Code}
   */
  code(node, start = node.getStart()) {
    const { text } = node.getSourceFile();
    /** @type {Code[number][]} */
    const parts = [];
    /** @param {number} end */
    const take = (end) => parts.push(plainCode(text.slice(start, end)));
    for (const name of descendants(node).filter(ts.isIdentifier)) {
      const target = name.getStart() >= start && this.declarationOf(this.checker.getSymbolAtLocation(name));
      if (!target || !KINDS[target.kind] || !isOurs(target)) continue;
      take(name.getStart());
      parts.push({ name: name.text, id: idOf(target) });
      this.mentioned.set(idOf(target), target);
      start = name.end;
    }
    take(node.end - (text[node.end - 1] === ";" ? 1 : 0));
    return parts.filter((part) => part !== "");
  }

  /**
   * @param {ts.Node} node
   * @returns {Member[]}
   */
  member(node, prefix = "") {
    if (!isPublic(node)) return [];
    const common = { ...documentation(node), isStatic: hasModifier(node, ts.SyntaxKind.StaticKeyword) };
    if (ts.isConstructorDeclaration(node)) {
      const code = this.code(node, node.parameters.pos - 1);
      return [{ ...common, kind: "constructor", name: "constructor", optional: false, code }];
    }
    const isMethod = ts.isMethodDeclaration(node) || ts.isMethodSignatureDeclaration(node);
    const isField = ts.isPropertyDeclaration(node) || ts.isPropertySignatureDeclaration(node);
    if (!isMethod && !isField && !ts.isGetAccessorDeclaration(node)) return [];
    const name = prefix + node.name.getText();
    const optional = node.postfixToken?.kind === ts.SyntaxKind.QuestionToken;
    const value = node.type ?? (isField ? node.initializer : undefined);
    const code = isMethod || !value ? this.code(node, node.name.end) : this.code(value);
    return [{ ...common, kind: isMethod ? "method" : "property", name, optional, code }, ...this.fields(node, name)];
  }

  /**
   * The fields of the inline types in `node` that have a comment, which the one line of its type would lose.
   * @param {ts.Node} node
   * @param {string} [parent]
   * @returns {Member[]}
   */
  fields(node, parent) {
    return [...node.childrenIter()].flatMap((child) => {
      if (!ts.isPropertySignatureDeclaration(child)) return this.fields(child, parent);
      const prefix = parent ? `${parent}.` : "";
      return child.jsDoc?.length ? this.member(child, prefix) : this.fields(child, prefix + child.name.getText());
    });
  }

  /**
   * The member that this one overrides or implements.
   * @param {ts.ClassDeclaration | ts.InterfaceDeclaration} owner
   * @param {ts.Node} member
   */
  originOf(owner, member) {
    const name = [...member.childrenIter()].find(ts.isIdentifier)?.text ?? "";
    const parents = [...(owner.heritageClauses ?? [])].flatMap(({ types }) =>
      this.checker.getTypeAtLocation([...types]),
    );
    return this.declarationOf(parents.map((type) => this.checker.getPropertyOfType(type, name)).find(Boolean));
  }

  /**
   * @param {ts.ClassDeclaration | ts.InterfaceDeclaration} node
   * @returns {Pick<Declaration, "bases" | "members">}
   */
  body(node) {
    const members = [...node.members].flatMap((member) => {
      const origin = member.jsDoc?.length ? undefined : this.originOf(node, member);
      // An override of cdktf's own method is no part of our API.
      if (origin && !isOurs(origin)) return [];
      return this.member(member).map((own) => (origin && !own.comment ? { ...own, ...documentation(origin) } : own));
    });
    /** @type {Code[]} */
    const bases = [];
    const extended = node.heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)?.types ?? [];
    for (const written of extended) {
      const name = descendants(written).find(ts.isIdentifier);
      const base = name && this.declarationOf(this.checker.getSymbolAtLocation(name));
      if (base && hasMembers(base) && isOurs(base) && !this.exported.has(idOf(base))) {
        const inherited = this.body(base);
        bases.push(...inherited.bases);
        const own = new Set(["constructor", ...members.map((member) => member.name)]);
        members.push(...inherited.members.filter((member) => !own.has(member.name)));
      } else {
        bases.push(this.code(written));
      }
    }
    return { bases, members };
  }

  /**
   * @param {ts.Node} node
   * @returns {Declaration}
   */
  declaration(node) {
    const kind = KINDS[node.kind];
    const name = [...node.childrenIter()].find(ts.isIdentifier);
    if (!kind || !name) throw new Error(`The reference has no form for this export: ${node.getText()}`);
    const [folder = "", subfolder = ""] = pathOf(node);
    return {
      kind,
      name: name.text,
      id: idOf(node),
      exported: this.exported.get(idOf(node)) ?? "none",
      topic: folder === "addons" ? subfolder : folder,
      comment: documentation(kind === "constant" ? node.parent.parent : node).comment,
      ...(hasMembers(node)
        ? { code: [], ...this.body(node) }
        : { code: this.code(node, name.end), bases: [], members: this.fields(node) }),
    };
  }
}

/** @param {ts.Node} node */
function hasMembers(node) {
  return ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node);
}

/** @param {string} text */
function plainCode(text) {
  return text
    .replace(/\/\*\*.*?\*\/|import\("[^"]+"\)\.|\breadonly /gs, "")
    .replace(/\s+/g, " ")
    .replaceAll("; }", " }");
}

/** @returns {EntryPoint[]} */
export function readEntryPoints() {
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const files = Object.entries(manifest.exports)
    .filter(([, file]) => file.endsWith(".js"))
    .map(([path, file]) => ({ name: posix.join(manifest.name, path), file: join(root, file.replace(/js$/, "d.ts")) }));
  const api = new API({ cwd: root });
  try {
    const roots = files.map(({ file }) => file);
    const reader = new Reader(api.createProgram(roots, { module: ModuleKind.Node20, types: [] }).getProject().checker);
    const entries = files.map(({ name, file }) => ({ name, nodes: reader.exportsOf(file).filter(isOurs) }));
    const described = new Set(reader.exported.keys());
    return entries.map(({ name, nodes }) => {
      const declarations = nodes.map((node) => reader.declaration(node));
      // Describing one may mention more, which this loop then reaches too.
      for (const [id, node] of reader.mentioned) {
        if (!described.has(id)) declarations.push(reader.declaration(node));
        described.add(id);
      }
      return { name, declarations };
    });
  } finally {
    api.close();
  }
}
