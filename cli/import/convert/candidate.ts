import { isDeepStrictEqual } from "node:util";
import type { LiveObject } from "../../shared/kubernetes-api";
import { isBookkeeping } from "../../shared/server-defaults";
import { Fields, some } from "../fields";

export type Labels = Readonly<Record<string, string>>;

/** Labels or annotations, less those that Kubernetes and kubectl keep for themselves. */
export function usersOwn(map: Labels | undefined): Labels | undefined {
  const entries = Object.entries(map ?? {}).filter(([key]) => !isBookkeeping(key));
  return some(Object.fromEntries(entries.map(([key, value]) => [key, String(value ?? "")])));
}

export const sameLabels = (a: Labels | undefined, b: Labels | undefined): boolean =>
  isDeepStrictEqual({ ...a }, { ...b });

/** One spelling for equal selectors. */
export const labelKey = (labels: Labels | undefined): string => JSON.stringify(Object.entries(labels ?? {}).toSorted());

/** An object to adopt, and what has been read of it. */
export class Candidate {
  readonly kind: string;
  readonly name: string;
  readonly fields: Fields;
  /** Fields that the code leaves out at no harm, each with what becomes of it. */
  readonly remarks: string[] = [];
  /** Whether a construct adopts it. What is left at the end becomes a Manifest. */
  adopted = false;
  /** Why its construct could not. */
  unexpressed: readonly string[] = [];

  constructor(readonly object: LiveObject) {
    const { apiVersion: _apiVersion, kind, metadata, status: _status, ...rest } = object;
    this.kind = kind;
    this.name = metadata.name;
    this.fields = new Fields(rest);
  }

  get spec(): Fields {
    return this.fields.at("spec");
  }

  get metadata(): { labels?: Labels; annotations?: Labels } {
    return { labels: usersOwn(this.object.metadata.labels), annotations: usersOwn(this.object.metadata.annotations) };
  }

  /** Whether all that it says has been read. Call it once its props are made. */
  isExpressed(): boolean {
    this.unexpressed = this.fields.unexpressed();
    return this.unexpressed.length === 0;
  }
}
