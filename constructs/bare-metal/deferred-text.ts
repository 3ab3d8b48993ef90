import { hasToken } from "../terraform/errors";
import { splitOnTokens } from "../terraform/literal";
import { hashOf } from "../terraform/plain-data";

/** How the text is written into its file: as a JSON string, as a data URL, or for k0sctl's variable expansion. */
export type Encoding = "json" | "data-url" | "k0sctl";

/**
 * The files are made during synth, but a unit, a file or a hook may hold a token. Such a text is left as a placeholder,
 * which the deploy script replaces with the environment variable that it names.
 */
export class DeferredTexts {
  readonly byVariable = new Map<string, { readonly text: string; readonly encoding: Encoding }>();

  /** The placeholder, or undefined if `text` has no token. `place` tells it from all other texts of the cluster. */
  placeholder(place: readonly (string | number)[], text: string, encoding: Encoding): string | undefined {
    if (!hasToken(text)) return undefined;
    const literalParts = splitOnTokens(text).filter((_, index) => index % 2 === 0);
    const variable = `TEXT_${hashOf([place, literalParts])}`;
    this.byVariable.set(variable, { text, encoding });
    return `@${variable}@`;
  }
}

/** Terraform code that turns the text, given as the code `text`, into a quoted string for its file. */
export function encodeInTerraform(text: string, encoding: Encoding): string {
  switch (encoding) {
    case "json":
      return `jsonencode(${text})`;
    case "data-url":
      return `jsonencode(format("data:;base64,%s", base64encode(${text})))`;
    case "k0sctl":
      return `replace(jsonencode(${text}), "$", "$$")`;
  }
}
