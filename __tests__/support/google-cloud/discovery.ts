import { readFileSync } from "node:fs";
import type { StandInRequest } from "../stand-in";

interface Schema {
  readonly $ref?: string;
  readonly type?: string;
  readonly format?: string;
  readonly enum?: readonly string[];
  readonly description?: string;
  readonly readOnly?: boolean;
  readonly items?: Schema;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema;
}

export interface Method {
  readonly id: string;
  readonly httpMethod: string;
  readonly flatPath: string;
  readonly parameters: Readonly<Record<string, unknown>>;
  readonly request?: Schema;
}

interface Resource {
  readonly methods?: Readonly<Record<string, Method>>;
  readonly resources?: Readonly<Record<string, Resource>>;
}

interface Document extends Resource {
  readonly parameters: Readonly<Record<string, unknown>>;
  readonly schemas: Readonly<Record<string, Schema>>;
}

/** Google accepts a parameter under its protobuf name too. */
export function camelCase(name: string): string {
  return name.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
}

function methodsOf(resource: Resource): Method[] {
  return [...Object.values(resource.methods ?? {}), ...Object.values(resource.resources ?? {}).flatMap(methodsOf)];
}

/** Google's description of an API, as the judge of requests to it. */
export class Discovery {
  private readonly document: Document;
  private readonly routes: readonly (readonly [RegExp, Method])[];

  constructor(file: string) {
    this.document = JSON.parse(readFileSync(file, "utf8")) as Document;
    this.routes = methodsOf(this.document).map((method) => [
      new RegExp(`^/${method.flatPath.replace(/\{\w+\}/g, "[^/:]+")}$`),
      method,
    ]);
  }

  /** Returns the body as the server would hold it, and adds to `faults` whatever the document does not allow. */
  check(request: StandInRequest, faults: string[]): Record<string, unknown> {
    const method = this.routes.find(([path, it]) => it.httpMethod === request.method && path.test(request.path))?.[1];
    if (method === undefined) {
      faults.push(`there is no method ${request.method} ${request.path}`);
      return {};
    }
    for (const name of request.query.keys()) {
      if (!(camelCase(name) in method.parameters || name in this.document.parameters)) {
        faults.push(`${method.id} has no parameter ${name}`);
      }
    }
    if (method.request === undefined) return {};
    const fields = this.resolve(method.request).properties ?? {};
    const mask = request.query.get("updateMask")?.split(",");
    for (const field of mask ?? []) {
      if (!(field in fields)) faults.push(`updateMask names the unknown field ${field}`);
    }
    // An update need not repeat a required field that its mask leaves out.
    const properties = Object.fromEntries(
      Object.entries(fields).map(([name, it]) => [
        name,
        mask?.includes(name) === false ? { ...it, description: "" } : it,
      ]),
    );
    const body: unknown = JSON.parse(request.body.toString());
    return this.read(body, { type: "object", properties }, method.request.$ref ?? "", faults) as Record<
      string,
      unknown
    >;
  }

  private resolve(schema: Schema): Schema {
    return (schema.$ref === undefined ? undefined : this.document.schemas[schema.$ref]) ?? schema;
  }

  private read(value: unknown, reference: Schema, path: string, faults: string[]): unknown {
    const schema = this.resolve(reference);
    const expect = (holds: boolean, what: string): boolean => {
      if (!holds) faults.push(`${path} must be ${what}, not ${JSON.stringify(value)}`);
      return holds;
    };
    if (schema.format === "int64" || schema.type === "integer") {
      expect(/^-?\d+$/.test(String(value)), "a whole number");
      return schema.format === "int64" ? String(value) : Number(value);
    }
    if (schema.type === "array") {
      if (!expect(Array.isArray(value), "a list")) return value;
      return (value as unknown[]).map((item, at) => this.read(item, schema.items ?? {}, `${path}[${at}]`, faults));
    }
    if (schema.type === "object") {
      if (!expect(typeof value === "object" && value !== null && !Array.isArray(value), "an object")) return value;
      return this.readObject(value as Record<string, unknown>, schema, path, faults);
    }
    expect(typeof value === schema.type, `a ${schema.type}`);
    if (schema.enum) expect(schema.enum.includes(value as string), `one of ${schema.enum.join(", ")}`);
    return value;
  }

  private readObject(value: Record<string, unknown>, schema: Schema, path: string, faults: string[]): unknown {
    const result: Record<string, unknown> = {};
    for (const [name, item] of Object.entries(value)) {
      const field = schema.properties?.[name] ?? schema.additionalProperties;
      if (field === undefined) faults.push(`${path} has no field ${name}`);
      else if (item !== null && !field.readOnly) result[name] = this.read(item, field, `${path}.${name}`, faults);
    }
    for (const [name, field] of Object.entries(schema.properties ?? {})) {
      // Protobuf leaves a field's zero value out of every response.
      if (isZero(result[name], field)) delete result[name];
      if (field.description?.startsWith("Required.") && !(name in result)) faults.push(`${path}.${name} is required`);
    }
    return result;
  }
}

function isZero(value: unknown, field: Schema): boolean {
  if (field.type === "array" || field.type === "object") return Object.keys(value ?? {}).length === 0;
  return !value || (field.format === "int64" && value === "0");
}
